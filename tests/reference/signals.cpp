#include "reference/signals.h"

#include <cmath>

namespace halokit::test {

std::pair<Grid, Grid> reference_resample(const Grid& signals, Ratio ratio, const Grid& taps) {
  const auto [up, down] = ratio;
  const std::int64_t length = taps.shape.columns;
  Grid sums({signals.shape.rows, (signals.shape.columns * up + down - 1) / down});
  Grid magnitudes(sums.shape);
  for (std::int64_t c = 0; c < sums.shape.rows; ++c) {
    for (std::int64_t m = 0; m < sums.shape.columns; ++m) {
      const std::int64_t time = m * down + (length - 1) / 2;
      long double sum = 0;
      for (std::int64_t k = time % up; k < length && k <= time; k += up) {
        if ((time - k) / up >= signals.shape.columns) continue;
        const double term = static_cast<double>(up) * taps.at(0, k) * signals.at(c, (time - k) / up);
        sum += term;
        magnitudes.at(c, m) += std::abs(term);
      }
      sums.at(c, m) = static_cast<double>(sum);
    }
  }
  return {sums, magnitudes};
}

Grid reference_iir(Grid signals, const Grid& sections) {
  for (std::int64_t section = 0; section < sections.shape.rows; ++section) {
    const auto of = [&](int column) -> long double { return sections.at(section, column); };
    for (std::int64_t c = 0; c < signals.shape.rows; ++c) {
      long double x1 = 0, x2 = 0, y1 = 0, y2 = 0;
      for (std::int64_t n = 0; n < signals.shape.columns; ++n) {
        const long double x = signals.at(c, n);
        const long double y = (of(0) * x + of(1) * x1 + of(2) * x2 - of(4) * y1 - of(5) * y2) / of(3);
        x2 = std::exchange(x1, x);
        y2 = std::exchange(y1, y);
        signals.at(c, n) = static_cast<double>(y);
      }
    }
  }
  return signals;
}

}  // namespace halokit::test
