#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "halokit/border.h"
#include "halokit/execution.h"
#include "halokit/nd_view.h"

namespace halokit::nd {

struct DeconvolveOptions {
  Border border = Border::reflect;  ///< The constant is zero.
  /// The first estimate, with the shape of the images; by default a flat one. A result can go on from here.
  std::optional<ConstView> start = {};
  /// Called a few times a second during a long run, with the share of it that is done.
  std::function<void(double)> progress = {};
};

/// Richardson and Lucy's deconvolution, which repeats
///   estimate = estimate * correlate(image / max(convolve(estimate, psf), floor), psf).
/// The PSF has two axes or three, which go with `axes` as a kernel's do. It is finite, has no negative sample
/// and is not all zero; its scale does not matter. Negative samples of the images and of the start count as
/// 0, so no result is negative. One that is not finite is an error.
///
/// Arithmetic is in float64 if any array but the PSF is, and else in float32; e is 2^-53 or 2^-24. The floor
/// is 8 * e times the image's largest sample, or that of one in its batch that is up to 16 times as bright. n
/// iterations are within 64 * n * e of the largest exact result, an empirical bound.
///
/// An item has fewer than 2^31 samples, and needs about five arrays of working space. On a GPU the call waits
/// for the stream, to read that largest sample. Host data that does not fit a GPU passes through it in slabs.
void deconvolve(const ConstView& images, const ConstView& psf, const View& out, std::int64_t iterations,
                const Axes& axes = {}, const DeconvolveOptions& options = {},
                const Execution& execution = {});

}  // namespace halokit::nd
