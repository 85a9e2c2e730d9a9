#pragma once

#include <functional>

#include "halokit/rotate.h"
#include "support/grid.h"

namespace halokit::test {

Grid cut(const Grid& image, std::int64_t top, std::int64_t left, Shape shape);
void fill(Grid& image, std::int64_t top, std::int64_t left, Shape shape, double value);

/// Whole numbers from `low` to `high`.
Grid integers(Random& random, Shape shape, std::int64_t low, std::int64_t high);

/// Gaussian particles, scattered over a frame and a margin around it.
class Particles {
 public:
  Particles(unsigned seed, Shape shape, double per_pixel, double sigma);

  /// With each particle moved by `shift` of its own place.
  [[nodiscard]] Grid draw(const std::function<Point(Point)>& shift) const;
  [[nodiscard]] Grid draw(Point shift = {}) const;

 private:
  Shape shape_;
  double sigma_;
  std::vector<Point> places_;
};

}  // namespace halokit::test
