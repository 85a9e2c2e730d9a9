#include "ops/filter/fft_tiling.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "core/views.h"
#include "fft/fft.h"
#include "ops/filter/cost_model.h"

namespace halokit {
namespace {

/// A tile, its spectrum, the kernel's and cuFFT's working space then stay under 256 MiB.
constexpr std::int64_t max_tile_bytes = std::int64_t{48} << 20;

/// Kernels index a tile with 32 bits.
constexpr std::int64_t max_tile_samples = std::int64_t{1} << 30;

/// A grid has at most 65535 blocks in y.
constexpr std::int64_t max_tile_rows = std::int64_t{1} << 19;

std::vector<std::int64_t> lengths_for(const FftAxis& axis) {
  const std::int64_t forced = overrides().fft_side;
  if (forced >= axis.taps) return {forced};
  std::vector<std::int64_t> lengths;
  const std::int64_t whole = fft::fast_length(axis.whole_length());
  // Tiles much longer than the kernel waste no less, and leave the cache.
  const std::int64_t longest = std::max<std::int64_t>(8 * axis.taps, 1024);
  for (std::int64_t length = fft::fast_length(axis.taps + axis.taps / 4); length < whole && length <= longest;
       length = fft::fast_length(length + 1)) {
    lengths.push_back(length);
  }
  lengths.push_back(whole);
  return lengths;
}

}  // namespace

FftAxis FftAxis::down(const FilterJob& job, Shape taps) {
  return {job.image.shape.rows, taps.rows, job.out.shape.rows, job.top, job.border == Border::constant};
}

FftAxis FftAxis::across(const FilterJob& job, Shape taps) {
  return {job.image.shape.columns, taps.columns, job.out.shape.columns, job.left,
          job.border == Border::constant};
}

std::int64_t FftAxis::whole_length() const {
  const std::int64_t covered = outputs + taps - 1;
  if (!constant_border || first >= 0) return covered;
  // Windows may wrap around, as long as they land in the fill before the image instead of the fill after it.
  return std::min(covered, std::max({image - first, covered + first, taps, outputs}));
}

std::int64_t FftAxis::step(std::int64_t length) const {
  return length >= whole_length() ? outputs : length - taps + 1;
}

FftTiling choose_fft_tiling(const Rates& rates, const FilterJob& job, Shape taps, bool kernel_ready) {
  const FftAxis down = FftAxis::down(job, taps);
  const FftAxis across = FftAxis::across(job, taps);
  const std::vector<std::int64_t> heights = lengths_for(down);
  const std::vector<std::int64_t> widths = lengths_for(across);
  const std::int64_t most_samples =
      std::min(std::max(max_tile_bytes / size_of(rates.dtype), 4 * heights.front() * widths.front()),
               max_tile_samples);

  FftTiling best{.seconds = std::numeric_limits<double>::infinity()};
  for (const std::int64_t rows : heights) {
    for (const std::int64_t columns : widths) {
      if (rows * columns > most_samples || rows > max_tile_rows) continue;
      const std::int64_t tiles =
          ceil_div(down.outputs, down.step(rows)) * ceil_div(across.outputs, across.step(columns));
      const double seconds = fft_seconds(rates, rows, columns, tiles, job.out.shape.channels, kernel_ready);
      if (seconds < best.seconds) best = {rows, columns, tiles, seconds};
    }
  }
  return best;
}

}  // namespace halokit
