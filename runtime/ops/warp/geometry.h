#pragma once

#include "halokit/rotate.h"

namespace halokit {

/// Throws for an angle, a centre or a canvas that cannot be used.
Shape rotated_canvas(Shape image, double degrees, const RotateOptions& options);

/// From a pixel of that canvas, or with `expand` of a larger one, to its place in the image.
Affine rotation_to_source(Shape image, double degrees, const RotateOptions& options,
                          std::optional<Shape> canvas = {});

/// Throws unless positions keep their accuracy.
void check_matrix(const Affine& matrix);

/// Whether pixel centres go to pixel centres.
bool is_integral(const Affine& matrix);

}  // namespace halokit
