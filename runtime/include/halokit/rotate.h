#pragma once

#include <array>
#include <optional>
#include <vector>

#include "halokit/border.h"
#include "halokit/execution.h"
#include "halokit/view.h"

namespace halokit {

enum class Interpolation {
  nearest,  ///< One pixel. Within the error of a position from a tie, it may be either.
  linear,   ///< 2x2 pixels.
  cubic,    ///< 4x4 pixels, Catmull-Rom.
  scatter,  ///< The classic forward method, for `rotate` alone; see there.
  /// The spline of that degree through the samples of the extended image, as SciPy's `order`.
  spline2,
  spline3,
  spline4,
  spline5,
};

/// Pixel centres are on integers, and y points down.
struct Point {
  double x = 0;
  double y = 0;
};

/// Takes (x, y) to (m[0][0] x + m[0][1] y + m[0][2], m[1][0] x + m[1][1] y + m[1][2]).
using Affine = std::array<std::array<double, 3>, 2>;

struct WarpOptions {
  Interpolation interpolation = Interpolation::linear;
  /// Every sample outside a constant border, blended in like any other. It may be NaN. Between integer images
  /// of one type it is first rounded and saturated, and NaN is 0.
  double fill = 0;
  /// The last channel is opacity: the others are blended premultiplied, and are 0 where nothing is opaque.
  bool has_alpha = false;
  Border border = Border::constant;
  std::vector<double> fills = {};  ///< One for each channel, in place of `fill`.
};

/// out[y, x] = the image interpolated at `to_source`(x, y), for each channel. The output may have any size
/// and type, but the image's channels. Both are on the host or both on one GPU, and they may overlap.
///
/// Blending is in float64 if the image or the output is, else in float32; an integer output is rounded half
/// to even and saturated. Positions are within 1e-6 pixel in float64 and 1e-4 in float32, at any size. The
/// blend adds at most 32 e times the largest magnitude among its pixels, where e is 2^-53 or 2^-24. A NaN or
/// infinity reaches only outputs that have it among their pixels. A matrix of integers copies exactly.
///
/// A spline adds at most 128 e times the image's largest magnitude, and its pixels reach up to 24 from the
/// position, or 47 in float64. If the fill is not finite, it is the spline of the mirrored image, and an
/// output whose own 4 or 6 pixels along an axis leave the image is not finite.
void warp_affine(ConstView image, const Affine& to_source, View out, const WarpOptions& options = {},
                 const Execution& execution = {});

struct RotateOptions {
  Interpolation interpolation = Interpolation::linear;
  /// Centres the picture on the smallest canvas that holds all of it; `center` then makes no difference.
  bool expand = false;
  std::optional<Point> center = {};  ///< Default: ((columns - 1) / 2, (rows - 1) / 2).
  double fill = 0;                   ///< As in `WarpOptions`, as are the next.
  bool has_alpha = false;
  Border border = Border::constant;
  std::vector<double> fills = {};
};

/// The shape of the output of `rotate`.
Shape rotate_shape(Shape image, double degrees, const RotateOptions& options = {});

/// Turns the picture anticlockwise as displayed, by `warp_affine`. A multiple of 90 degrees that takes pixel
/// centres to pixel centres, as it always does with `expand`, is an exact copy.
///
/// `scatter` instead sends pixel (r, c) to row r0 + (r - r0) cos - (c - c0) sin and column
/// c0 + (r - r0) sin + (c - c0) cos, truncated toward zero, where r0 = rows / 2 and c0 = columns / 2 are
/// integers. The angle, degrees * 3.14159265 / 180, is rounded to float32, as are its sine and cosine and
/// each product and sum from left to right. Of pixels that land together the last in row order wins. Then
/// each sample that is 0, except in the last column, takes the value that its right neighbour had. Every
/// device gives the same bits. It takes no `expand`, `center`, `border` or `fill`, and sides of at most 2^24.
void rotate(ConstView image, double degrees, View out, const RotateOptions& options = {},
            const Execution& execution = {});

}  // namespace halokit
