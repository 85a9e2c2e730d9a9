#include "support/scenes.h"

#include <algorithm>
#include <cmath>

namespace halokit::test {

Grid cut(const Grid& image, std::int64_t top, std::int64_t left, Shape shape) {
  Grid part(shape);
  for (std::int64_t y = 0; y < shape.rows; ++y) {
    for (std::int64_t x = 0; x < shape.columns; ++x) part.at(y, x) = image.at(top + y, left + x);
  }
  return part;
}

void fill(Grid& image, std::int64_t top, std::int64_t left, Shape shape, double value) {
  for (std::int64_t y = 0; y < shape.rows; ++y) std::fill_n(&image.at(top + y, left), shape.columns, value);
}

Grid integers(Random& random, Shape shape, std::int64_t low, std::int64_t high) {
  Grid result(shape);
  for (double& value : result.values) value = static_cast<double>(random.between(low, high));
  return result;
}

Particles::Particles(unsigned seed, Shape shape, double per_pixel, double sigma)
    : shape_(shape), sigma_(sigma) {
  constexpr double margin = 16;
  const Point end{static_cast<double>(shape.columns) + margin, static_cast<double>(shape.rows) + margin};
  Random random(seed);
  places_.resize(static_cast<std::size_t>(per_pixel * (end.x + margin) * (end.y + margin)));
  for (Point& place : places_) place = {random.real(-margin, end.x), random.real(-margin, end.y)};
}

Grid Particles::draw(const std::function<Point(Point)>& shift) const {
  Grid frame(shape_);
  const auto reach = static_cast<int>(5 * sigma_);
  for (const Point place : places_) {
    const Point at{place.x + shift(place).x, place.y + shift(place).y};
    for (int y = std::max(static_cast<int>(at.y) - reach, 0); y <= at.y + reach && y < shape_.rows; ++y) {
      for (int x = std::max(static_cast<int>(at.x) - reach, 0); x <= at.x + reach && x < shape_.columns; ++x)
        frame.at(y, x) +=
            std::exp(-((x - at.x) * (x - at.x) + (y - at.y) * (y - at.y)) / (2 * sigma_ * sigma_));
    }
  }
  return frame;
}

Grid Particles::draw(Point shift) const {
  return draw([shift](Point) { return shift; });
}

}  // namespace halokit::test
