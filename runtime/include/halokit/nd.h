#pragma once

#include <optional>
#include <vector>

#include "halokit/convolve.h"
#include "halokit/deconvolve.h"
#include "halokit/fir.h"
#include "halokit/iir.h"
#include "halokit/match.h"
#include "halokit/nd_view.h"
#include "halokit/rank.h"
#include "halokit/register.h"
#include "halokit/resample.h"
#include "halokit/rotate.h"
#include "halokit/span.h"
#include "halokit/stencil.h"
#include "halokit/warp.h"

/// The operations on batches. Each item gets what the function of the same name in `halokit` gives it, with
/// the same edges and error bound. An output has the input's axes, and its extents along those of the batch,
/// which may be empty. It may overlap the input.
namespace halokit::nd {

void copy(const ConstView& from, const View& to, const Execution& execution = {});

/// The kernel's rows go with the first of `axes`, and its columns with the second. Along a single axis, the
/// kernel is one row.
///
/// A kernel of three axes works along three: those that are named, or else the last three. Without `axes`,
/// one of (rows, columns, 1) is that of an image. The bounds hold with the planes among the taps, and
/// `separable` has (planes + rows + columns + 24) * e. There is no `matrix`, and at most 2^27 taps.
void convolve(const ConstView& images, const ConstView& kernel, const View& out, const Axes& axes = {},
              const ConvolveOptions& options = {}, const Execution& execution = {});
void correlate(const ConstView& images, const ConstView& kernel, const View& out, const Axes& axes = {},
               const ConvolveOptions& options = {}, const Execution& execution = {});

struct GaussianOptions {
  std::vector<int> order = {0};  ///< Of the derivative, from 0 to 8: one, or one for each axis.
  Border border = Border::reflect;
  double truncate = 4;  ///< The taps reach floor(truncate * sigma + 0.5) pixels, which is at most a million.
  double fill = 0;      ///< The value outside the image for `Border::constant`.
  NanPolicy nan = NanPolicy::propagate;
};

/// Convolves along one to three `axes` with exp(-x^2 / (2 sigma^2)), scaled so that its taps sum to 1, or
/// with a derivative of that. `sigma` has one value, or one for each axis; 0 leaves an axis alone.
///
/// Types, NaN and the error bound are as for `convolve` with the product of the two kernels, by the automatic
/// method. But from uint8 to uint8 the sums may be in fixed point, and are then within one count of the exact
/// value.
void gaussian(const ConstView& images, const std::vector<double>& sigma, const View& out,
              const Axes& axes = {}, const GaussianOptions& options = {}, const Execution& execution = {});

struct BoxOptions {
  Border border = Border::reflect;
  double fill = 0;  ///< The value outside the image for `Border::constant`.
  NanPolicy nan = NanPolicy::propagate;
};

/// The mean of `size` samples along each of one to three `axes`, from size / 2 before the output's own on.
/// `size` has one value, or one for each axis, from 1 to 2,000,001. The rest is as for `gaussian`.
void box(const ConstView& images, const Extents& size, const View& out, const Axes& axes = {},
         const BoxOptions& options = {}, const Execution& execution = {});

/// `axes` are y and x. With `has_alpha`, the last axis holds the channels.
void warp_affine(const ConstView& images, const Affine& to_source, const View& out, const Axes& axes = {},
                 const WarpOptions& options = {}, const Execution& execution = {});
void rotate(const ConstView& images, double degrees, const View& out, const Axes& axes = {},
            const RotateOptions& options = {}, const Execution& execution = {});

/// `rotate` with an angle for each item, in row-major order. There may instead be one for each place along
/// the first axes of the batch, which the items there share. With `expand`, every picture is centred on the
/// smallest canvas that holds them all, which `rotate_each_shape` gives. The interpolation is not `scatter`.
void rotate_each(const ConstView& images, Span<const double> degrees, const View& out, const Axes& axes = {},
                 const RotateOptions& options = {}, const Execution& execution = {});
Shape rotate_each_shape(Shape image, Span<const double> degrees, const RotateOptions& options = {});

/// Along three `axes`, out = (sum of the six neighbours) - 6 * volume.
void edges(const ConstView& images, const View& out, const Axes& axes = {}, const Execution& execution = {});

/// `options.source`, `options.fixed` and `options.start` serve every image. `sources`, `fixed` and `starts`
/// instead have one for each, in an array of the images' shape, as they must for volumes.
///
/// Weights of 3x3x3 work along three `axes`, or else the last three; n steps are then within 32 * n * e * m.
/// Along three axes, `reconstruct` repeats u = (sum of the six neighbours - edges) / 6. A volume has fewer
/// than 2^31 samples.
///
/// With a tolerance each image stops on its own, and the result tells of the one that is furthest from it.
/// Without one, the residual may be that of several images together.
Convergence stencil(const ConstView& images, const ConstView& weights, const View& out,
                    std::int64_t iterations, const Axes& axes = {}, const StencilOptions& options = {},
                    const Execution& execution = {}, const std::optional<ConstView>& sources = {},
                    const std::optional<ConstView>& fixed = {});
Convergence reconstruct(const ConstView& edges, const View& out, const Axes& axes = {},
                        const ReconstructOptions& options = {}, const Execution& execution = {},
                        const std::optional<ConstView>& starts = {});

/// For real signals and taps. Time runs along `axis`. Several rows of taps go with the last of the other
/// axes, which for a bank has an extent of 1 in the signals.
void fir(const ConstView& signals, halokit::ConstView taps, const View& out, int axis = -1,
         const FirOptions& options = {}, const Execution& execution = {});
void resample(const ConstView& signals, Ratio ratio, const View& out, int axis = -1,
              const ResampleOptions& options = {}, const Execution& execution = {});
void iir(const ConstView& signals, halokit::ConstView sections, const View& out, int axis = -1,
         const IirOptions& options = {}, const Execution& execution = {});

/// A correlation for each item, in row-major order, of all its samples along one to three `axes`. `b` has the
/// shape of `a`; give it strides of 0 to compare every item with one image. `NanPolicy::skip` leaves out each
/// place where either is NaN; the squares of the rest must then be finite in float64.
std::vector<double> corr2(const ConstView& a, const ConstView& b, const Axes& axes = {},
                          const Execution& execution = {}, NanPolicy nan = NanPolicy::propagate);

/// Without `axes`, the images lie along the last two. No map may overlap them.
void match(const ConstView& images, Span<const halokit::ConstView> templates, Span<const View> maps,
           const Axes& axes = {}, const MatchOptions& options = {}, const Execution& execution = {});

}  // namespace halokit::nd
