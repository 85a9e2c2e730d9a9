#pragma once

#include "ops/warp/transforms.h"

namespace halokit {

/// Throws for an angle, a centre or a canvas that cannot be used.
Shape rotated_canvas(Shape image, double degrees, const RotateOptions& options);

/// From a pixel of that canvas, or with `expand` of a larger one, to its place in the image.
Affine rotation_to_source(Shape image, double degrees, const RotateOptions& options,
                          std::optional<Shape> canvas = {});

/// Throws unless positions keep their accuracy.
Matrix checked_entries(const Matrix& matrix);
void check_offset(double offset);

/// Throws if the first two columns and the column `third` are linearly dependent, to rounding.
void check_regular(const Matrix& matrix, int third);

/// The same perspective, with entries of at most 1, and a w that is positive somewhere on the canvas if any
/// sign gives that. Throws unless it is finite.
Matrix normalised_perspective(Matrix matrix, Shape canvas);

/// Whether float32 keeps the bound on positions, as steps of up to `reach` columns from others in float64.
/// The matrix is a perspective's, and `out` spans all those outputs.
bool is_gentle(const Matrix& matrix, Shape out, double reach);

}  // namespace halokit
