#include "reference/fir.h"

#include <algorithm>
#include <cmath>

namespace halokit::test {

std::pair<Grid, Grid> reference_fir(const Grid& signals, const Grid& taps, const FirOptions& options) {
  const std::int64_t length = signals.shape.columns;
  const std::int64_t delay = options.zero_phase ? (taps.shape.columns - 1) / 2 : 0;
  Grid sums(
      {std::max(signals.shape.rows, taps.shape.rows), (length + options.decimate - 1) / options.decimate});
  Grid magnitudes(sums.shape);
  for (std::int64_t c = 0; c < sums.shape.rows; ++c) {
    for (std::int64_t m = 0; m < sums.shape.columns; ++m) {
      long double sum = 0;
      double magnitude = 0;
      for (std::int64_t k = 0; k < taps.shape.columns; ++k) {
        const std::int64_t n = m * options.decimate + delay - k;
        if (n < 0 || n >= length) continue;
        const double term = taps.at(taps.shape.rows > 1 ? c : 0, k) * signals.at(options.bank ? 0 : c, n);
        sum += term;
        magnitude += std::abs(term);
      }
      sums.at(c, m) = static_cast<double>(sum);
      magnitudes.at(c, m) = magnitude;
    }
  }
  return {sums, magnitudes};
}

}  // namespace halokit::test
