#pragma once

#include "halokit/nd_view.h"
#include "halokit/rotate.h"

/// Warps of images and volumes. Each samples its input as `halokit::warp_affine` does, with the same types
/// and bounds, and the output may have any size.
///
/// Positions are (x, y) or (x, y, z), where x runs along the last of `axes`. An array of transforms lies
/// anywhere, and may have the first axes of the batch in front, to give each item its own. Unless a 2D warp
/// is affine, has a constant border with one fill, and is no spline, an item has fewer than 2^31 samples.
namespace halokit::nd {

/// out[y, x] = the image at (x - dx, y - dy), so the picture moves right and down. `offsets` is (..., 2), or
/// (..., 3) for volumes. Whole pixels are copied exactly.
void shift(const ConstView& images, const ConstView& offsets, const View& out, const Axes& axes = {},
           const WarpOptions& options = {}, const Execution& execution = {});
void shift(const ConstView& images, Point offset, const View& out, const Axes& axes = {},
           const WarpOptions& options = {}, const Execution& execution = {});

/// `matrices` is (..., 2, 3), or (..., 3, 4) for volumes. Each takes (x, y, 1) or (x, y, z, 1) of the output
/// to its place in the input. A last row of (0, 0, 1) or (0, 0, 0, 1) may follow. One that is singular is
/// refused.
void warp_affine(const ConstView& images, const ConstView& matrices, const View& out, const Axes& axes = {},
                 const WarpOptions& options = {}, const Execution& execution = {});

/// `matrices` is (..., 3, 3). Each takes (x, y, 1) to (X, Y, W), and the place is (X / W, Y / W). Where W is
/// not positive, which is behind the horizon, the output is the fill under any border. A matrix whose W is
/// negative all over the output is negated first, and one that is singular is refused.
void warp_perspective(const ConstView& images, const ConstView& matrices, const View& out,
                      const Axes& axes = {}, const WarpOptions& options = {},
                      const Execution& execution = {});

/// `maps` has the x and the y of each output's place in the input, and for volumes the z. Each ends with the
/// axes of one output. A position that is not finite gives the fill under any border.
void remap(const ConstView& images, const std::vector<ConstView>& maps, const View& out,
           const Axes& axes = {}, const WarpOptions& options = {}, const Execution& execution = {});

struct ResizeOptions {
  Interpolation interpolation = Interpolation::linear;
  /// Along an axis that shrinks, the weights are stretched by the scale, which smooths. `nearest` never does.
  bool antialias = true;
  bool has_alpha = false;  ///< As in `WarpOptions`.
};

/// Scales along two or three `axes` to the size of `out`, so that the outer edges of the pixels line up:
/// output x lies at (x + 0.5) * scale - 0.5. For `linear` and `cubic`, weights outside the image are dropped
/// and the rest scaled to a sum of 1, as in Pillow. A spline is that of the image with the border `reflect`.
///
/// With n taps along all axes together, the error is at most 2 * (n + 8) * e times the largest sample, before
/// an integer output is rounded. An item has fewer than 2^31 samples.
void resize(const ConstView& images, const View& out, const Axes& axes = {},
            const ResizeOptions& options = {}, const Execution& execution = {});

}  // namespace halokit::nd
