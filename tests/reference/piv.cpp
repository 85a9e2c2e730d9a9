#include "reference/piv.h"

#include <algorithm>
#include <cmath>

namespace halokit::reference {
namespace {

using test::Grid;

Grid less_its_mean(const Grid& frame, const Grid& other, Offset corner, Shape shape, Shape period) {
  Grid window(period, NAN);
  double sum = 0, count = 0;
  for (std::int64_t y = 0; y < shape.rows; ++y) {
    for (std::int64_t x = 0; x < shape.columns; ++x) {
      const double value = frame.at(corner.y + y, corner.x + x);
      if (std::isnan(value + other.at(corner.y + y, corner.x + x))) continue;
      sum += window.at(y, x) = value;
      ++count;
    }
  }
  for (double& value : window.values) value = std::isnan(value) ? 0 : value - sum / count;
  return window;
}

double summit(double before, double peak, double after) {
  if (before > 0 && after > 0)
    return (std::log(before) - std::log(after)) / (2 * std::log(before * after / peak / peak));
  return (before - after) / (2 * (before + after - 2 * peak));
}

}  // namespace

PivVector interrogate(const Grid& a, const Grid& b, Offset corner, Shape shape, Shape period) {
  const Grid first = less_its_mean(a, b, corner, shape, period);
  const Grid second = less_its_mean(b, a, corner, shape, period);
  const auto correlation = [&](std::int64_t dx, std::int64_t dy) {
    double sum = 0;
    for (std::int64_t y = 0; y < shape.rows; ++y) {
      const double* const row = &second.values[(y + dy + period.rows) % period.rows * period.columns];
      for (std::int64_t x = 0, other = (dx + period.columns) % period.columns; x < shape.columns; ++x) {
        sum += first.at(y, x) * row[other];
        if (++other == period.columns) other = 0;
      }
    }
    return sum;
  };
  std::vector<std::pair<double, Offset>> lags;
  for (std::int64_t dy = -period.rows / 2; dy < period.rows / 2; ++dy) {
    for (std::int64_t dx = -period.columns / 2; dx < period.columns / 2; ++dx)
      lags.push_back({correlation(dx, dy), {dx, dy}});
  }
  std::sort(lags.begin(), lags.end(),
            [](const auto& one, const auto& other) { return one.first > other.first; });
  const Offset peak = lags.front().second;
  const auto runner_up = std::find_if(lags.begin(), lags.end(), [&](const auto& lag) {
    return std::max(std::abs(lag.second.x - peak.x), std::abs(lag.second.y - peak.y)) > 2;
  });
  const auto per_pixel = [&](std::int64_t right, std::int64_t down) {
    const Offset lag{peak.x + right, peak.y + down};
    return correlation(lag.x, lag.y) /
           static_cast<double>((shape.columns - std::abs(lag.x)) * (shape.rows - std::abs(lag.y)));
  };
  return {.u = static_cast<double>(peak.x) + summit(per_pixel(-1, 0), per_pixel(0, 0), per_pixel(1, 0)),
          .v = static_cast<double>(peak.y) + summit(per_pixel(0, -1), per_pixel(0, 0), per_pixel(0, 1)),
          .quality = lags.front().first / runner_up->first};
}

}  // namespace halokit::reference
