#pragma once

#include "support/places.h"

namespace halokit::test {

struct ConvolveCase {
  Grid image;
  Grid kernel;
  ConvolveOptions options{};
  bool correlation = false;
  DType image_dtype = DType::float32;
  DType out_dtype = DType::float32;
  Layout image_layout{};
  Layout out_layout{};
  Layout kernel_layout{};
  bool kernel_beside_image = false;  ///< Else it is on the host.

  /// Everything but the sizes is drawn at random.
  static ConvolveCase random(Random& random, Shape image, Shape kernel, ConvolveMethod method);

  /// Makes the sums `dtype`, whatever was drawn.
  void sum_in(DType dtype);

  [[nodiscard]] Grid run(const Place& place, Report* report = nullptr) const;

  /// Fails the test unless the whole output is within the stated bound of the reference.
  Report check(const Place& place) const;
};

}  // namespace halokit::test
