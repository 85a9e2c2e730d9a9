#include "reference/match.h"

#include <cmath>

namespace halokit::reference {
namespace {

double pearson(const std::vector<double>& a, const std::vector<double>& b) {
  const auto mean = [](const std::vector<double>& values) {
    double sum = 0;
    for (const double value : values) sum += value - values.front();
    return values.front() + sum / static_cast<double>(values.size());
  };
  const double mean_a = mean(a);
  const double mean_b = mean(b);
  double ab = 0, aa = 0, bb = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    ab += (a[i] - mean_a) * (b[i] - mean_b);
    aa += (a[i] - mean_a) * (a[i] - mean_a);
    bb += (b[i] - mean_b) * (b[i] - mean_b);
  }
  return aa == 0 ? 0 : ab / std::sqrt(aa) / std::sqrt(bb);
}

void gather(const test::Grid& image, std::int64_t top, std::int64_t left, const test::Grid& mask,
            std::vector<double>& to) {
  to.clear();
  for (std::int64_t j = 0; j < mask.shape.rows; ++j) {
    for (std::int64_t i = 0; i < mask.shape.columns; ++i) {
      if (mask.at(j, i) != 0) to.push_back(image.at(top + j, left + i));
    }
  }
}

}  // namespace

test::Grid match(const test::Grid& image, const test::Grid& pattern, const test::Grid& mask) {
  test::Grid map(
      {image.shape.rows - pattern.shape.rows + 1, image.shape.columns - pattern.shape.columns + 1});
  std::vector<double> taps, window;
  gather(pattern, 0, 0, mask, taps);
  for (std::int64_t y = 0; y < map.shape.rows; ++y) {
    for (std::int64_t x = 0; x < map.shape.columns; ++x) {
      gather(image, y, x, mask, window);
      map.at(y, x) = pearson(window, taps);
    }
  }
  return map;
}

}  // namespace halokit::reference
