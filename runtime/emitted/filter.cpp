#include "emitted/filter.h"

#include <cinttypes>
#include <cmath>

namespace halokit::emitted {

Shape filtered_shape(Run& run, Shape image, Shape taps, Mode mode) {
  const std::int64_t growth = mode == Mode::full ? 1 : mode == Mode::valid ? -1 : 0;
  const Shape out{image.rows + growth * (taps.rows - 1), image.columns + growth * (taps.columns - 1),
                  image.channels};
  if (out.rows < 1 || out.columns < 1) {
    run.fail("mode valid has no output: the %" PRId64 "x%" PRId64 " kernel does not fit in the %" PRId64
             "x%" PRId64 " image",
             taps.columns, taps.rows, image.columns, image.rows);
  }
  return run.shape("out", out);
}

void check_taps(Run& run, const double* taps, std::int64_t count, double most) {
  double weight = 0;
  for (const double tap : std::span(taps, count)) weight += std::abs(tap);
  if (weight >= most) run.fail("the magnitudes of the taps sum to %g, but must stay under %g", weight, most);
}

PackedTaps::PackedTaps(Run& run, Constants& packed, DType dtype, const View& like)
    : run_(run),
      copy_(run, {}, dtype, like),
      view_(dense_view(const_cast<void*>(on_device(run, packed)), {1, 1}, dtype, like.memory)) {}

PackedTaps::PackedTaps(Run& run, const double* given, std::span<const int> places, DType dtype,
                       const View& like)
    : run_(run), copy_(run, {1, std::ssize(places)}, dtype, like), view_(copy_.view()) {
  const auto pack = [&]<class Tap>(Tap) {
    constexpr std::int64_t together = 1024;
    Tap packed[together];
    for (std::int64_t first = 0; first < std::ssize(places); first += together) {
      const std::int64_t count = std::min(together, std::ssize(places) - first);
      for (std::int64_t i = 0; i < count; ++i)
        packed[i] = places[first + i] > 0 ? static_cast<Tap>(given[places[first + i] - 1]) : 0;
      copy_rows(run, view(packed, {1, count}), crop_columns(view_, first, count));
    }
  };
  dtype == DType::float64 ? pack(double{}) : pack(float{});
}

void filter_in_chunks(Run& run, const View& in, const View& out, RowWindow window, const double* taps,
                      void (*filter)(Run&, const View&, const View&, const double*)) {
  // No block has fewer than four rows.
  const std::int64_t most_rows = in.memory == Memory::cuda ? 4 * grid_rows : max_extent;
  const Snapshot source(run, in, {out});
  if (fits_kernel(in) && fits_kernel(out) && out.shape.rows <= most_rows)
    return filter(run, source.view(), out, taps);

  constexpr std::int64_t chunk_samples = 1 << 25;
  const std::int64_t height = in.shape.rows;
  const std::int64_t step =
      std::clamp<std::int64_t>(chunk_samples / (out.shape.columns * out.shape.channels), 1, most_rows / 2);
  for (std::int64_t y = 0; run.ok() && y < out.shape.rows; y += step) {
    const std::int64_t rows = std::min(step, out.shape.rows - y);
    // At the image's edge, a border reads up to a window further in.
    std::int64_t first = y + window.top - window.rows, end = y + rows + window.top + 2 * window.rows;
    if (!window.wraps) first = std::max<std::int64_t>(first, 0), end = std::min(end, height);
    Scratch read(run, {end - first, in.shape.columns, in.shape.channels}, in.dtype, in);
    Scratch written(run, {y + rows - first, out.shape.columns, out.shape.channels}, out.dtype, out);
    for (std::int64_t row = first, count = 0; row < end; row += count) {
      const std::int64_t wrapped = (row % height + height) % height;
      count = std::min(end - row, height - wrapped);
      copy_rows(run, crop_rows(source.view(), wrapped, count), crop_rows(read.view(), row - first, count));
    }
    filter(run, read.view(), written.view(), taps);
    copy_rows(run, crop_rows(written.view(), y - first, rows), crop_rows(out, y, rows));
  }
}

}  // namespace halokit::emitted
