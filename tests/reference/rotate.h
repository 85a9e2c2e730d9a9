#pragma once

#include "halokit/rotate.h"
#include "support/grid.h"

namespace halokit::reference {

/// The extended image at (x, y).
double sample(const test::Grid& image, double x, double y, std::int64_t channel, Interpolation interpolation,
              double fill, Border border = Border::constant);

/// The map from the canvas to the image for a rotation.
Affine rotation(Shape image, Shape canvas, double degrees, const RotateOptions& options);

/// The forward method, one pixel after another.
test::Grid scatter(const test::Grid& image, double degrees);

}  // namespace halokit::reference
