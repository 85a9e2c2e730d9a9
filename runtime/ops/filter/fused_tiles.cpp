#include "ops/filter/fused_tiles.h"

#include <algorithm>

#include "ops/filter/spectra.h"

namespace halokit {

FusedTiles::FusedTiles(const Call& call, const FusedTiling& tiling, const ConstView& taps, bool judges)
    : tiling_(tiling),
      judges_(judges),
      spectrum_(FusedSpectrum::of(call, tiling, taps)),
      table_(call, spectrum_->table(), &spectrum_->residence()) {}

bool FusedTiles::run(const Call& call, const Job& job) const {
  return run(call, job,
             [&](const Job&, const ConstBatch& probes) { return FiniteCheck(call, probes).passed(); });
}

std::int64_t FusedTiles::most_transforms(const Call& call, const Job& job) const {
  if (call.overrides->chunk_bytes > 0) return 2;
  if (!call.on_gpu() && sample_stride(channel_of(job.out, 0)) != 1)
    return std::clamp<std::int64_t>((1 << 18) / outputs().samples(), 2, 16) * call.threads;
  // Each transform is a block of the grid, and may have its probe read back.
  return std::min(max_grid_blocks, Readback::usual_bytes / size_of(job.out.dtype));
}

bool FusedTiles::run(const Call& call, const Job& job, const Check& check) const {
  const Shape out = job.out.shape;
  const Shape step = tiling_.step;
  // The CPU's kernel writes only adjacent samples, so colours go by way of a plane that stays in the cache.
  const bool by_plane = !call.on_gpu() && out.channels > 1;
  const std::int64_t most = most_transforms(call, job);
  const Shape grid = tiling_.grid(out);
  const std::int64_t across = std::min(grid.columns, most);
  const Shape size{std::min(most / across * step.rows, out.rows),
                   std::min(across * 2 * step.columns, out.columns)};
  const std::int64_t items = std::max<std::int64_t>(most / grid.samples(), 1);

  for (std::int64_t item = 0; item < job.out.items; item += items) {
    for (std::int64_t y = 0; y < out.rows; y += size.rows) {
      for (std::int64_t x = 0; x < out.columns; x += size.columns) {
        const Batch rows = crop_rows(crop_items(job.out, item, items), y, std::min(size.rows, out.rows - y));
        const Batch part = crop_columns(rows, x, std::min(size.columns, out.columns - x));
        const ConstBatch in = crop_items(job.in, item, items);
        // One launch for all the channels of an image fills a GPU better.
        const bool as_items = call.on_gpu() && part.items == 1 && grid.samples() * out.channels <= most;
        for (std::int64_t channel = 0; channel < (as_items ? 1 : out.channels); ++channel) {
          const StagedOutput plane(call, as_items ? channels_as_items(part) : channel_of(part, channel),
                                   {{}, by_plane ? Layout::adjacent : Layout::any});
          const Job chunk{as_items ? channels_as_items(in) : channel_of(in, channel),
                          plane.view(),
                          job.border,
                          job.fill,
                          job.left + x,
                          job.top + y};
          transform(call, chunk, {abi::combine_sum, chunk.out});
          if (check && !check(chunk, probes_of(chunk))) return false;
          plane.deliver(call);
        }
      }
    }
  }
  return true;
}

ConstBatch FusedTiles::probes_of(const Job& job) const {
  ConstBatch probes = job.out;
  probes.shape = tiling_.grid(job.out.shape);
  probes.strides.row *= outputs().rows;
  probes.strides.column *= outputs().columns;
  return probes;
}

void FusedTiles::transform(const Call& call, const Job& job, const Combination& finish) const {
  const TapSummary& summary = spectrum_->summary();
  const Shape step = tiling_.step;
  launch_on_batch(
      call, *tiling_.variant, job.in, static_cast<int>(job.border), job.fill, static_cast<int>(job.left),
      static_cast<int>(job.top), static_cast<int>(step.columns), static_cast<int>(step.rows),
      static_cast<int>(job.out.shape.columns), static_cast<int>(job.out.shape.rows), summary.peakedness,
      judges_ ? TapSummary::quietest_share(job.out.dtype) : 0.0, judges_ && summary.has_no_negatives,
      spectrum_->roots(table_.view()), spectrum_->spectrum(table_.view()), int{finish.operation},
      Buffer::of(finish.b), finish.first, Buffer::of(job.out));
}

}  // namespace halokit
