#include "emitted/signal.h"

#include <cinttypes>
#include <cmath>

#include "generators/signal/abi.h"

namespace halokit::emitted {

Shape filtered_signals_shape(Run& run, std::int64_t channels, std::int64_t length, Shape taps,
                             const FirOptions& options) {
  run.shape("in", {channels, length == 0 ? 1 : length});
  const std::int64_t wanted = options.bank ? 1 : taps.rows > 1 ? taps.rows : channels;
  if (channels != wanted)
    run.fail("the taps are for %" PRId64 " channel(s), but the height is %" PRId64, wanted, channels);
  return run.ok() ? Shape{std::max(channels, taps.rows), ceil_div(length, options.decimate)} : Shape();
}

void check_symmetric(Run& run, const double* taps, Shape shape) {
  for (const double* row = taps; row != taps + shape.samples(); row += shape.columns) {
    const double largest = std::abs(*std::max_element(
        row, row + shape.columns, [](double a, double b) { return std::abs(a) < std::abs(b); }));
    const auto is_near = [&](double a, double b) { return std::abs(a - b) <= 1e-6 * largest; };
    if (!std::equal(row, row + shape.columns, std::reverse_iterator(row + shape.columns), is_near))
      run.fail("zero phase needs symmetric taps");
  }
}

bool is_aligned_for_fir(const View& out) {
  return reinterpret_cast<std::uintptr_t>(out.data) % abi::fir_aligned_bytes == 0 &&
         out.shape.columns % abi::fir_aligned_outputs == 0 && out.strides.row % abi::fir_aligned_outputs == 0;
}

void fir_in_chunks(Run& run, const View& in, const View& out, const double* taps,
                   void (*filter)(Run&, const View&, const View&, const double*, std::int64_t)) {
  const Snapshot source(run, in, {out});
  const std::int64_t step =
      std::min(INT32_MAX / std::max(std::abs(in.strides.row), std::abs(out.strides.row)), grid_rows);
  for (std::int64_t first = 0; run.ok() && first < out.shape.rows; first += step) {
    const std::int64_t count = std::min(step, out.shape.rows - first);
    filter(run, in.shape.rows > 1 ? crop_rows(source.view(), first, count) : source.view(),
           crop_rows(out, first, count), taps, first);
  }
}

}  // namespace halokit::emitted
