#pragma once

#include "support/places.h"

namespace halokit::test {

/// An image to rotate or warp, with the types and layouts of both sides.
struct WarpCase {
  Grid image;
  DType dtype = DType::float64;
  RotateOptions options{};
  DType out_dtype = dtype;
  Layout layout{};
  Layout out_layout{};

  /// Noise, in any layout, with any interpolation but `scatter`.
  static WarpCase random(Random& random, Shape shape, DType dtype);

  [[nodiscard]] Grid rotated(const Place& place, double degrees, Report* report = nullptr) const;

  /// These fail the test unless the whole output is within the documented bound of the reference.
  Report check_rotation(const Place& place, double degrees) const;
  void check_warp(const Place& place, const Affine& to_source, Shape canvas) const;

 private:
  void require_warped(const Grid& actual, const Affine& to_source) const;
};

}  // namespace halokit::test
