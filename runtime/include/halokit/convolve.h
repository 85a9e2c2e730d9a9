#pragma once

#include <cstdint>

#include "halokit/border.h"
#include "halokit/execution.h"
#include "halokit/view.h"

namespace halokit {

/// Which outputs are computed, for an image of N and a kernel of K along an axis.
enum class Mode {
  same,   ///< N, aligned as in `scipy.ndimage`, even kernels included.
  full,   ///< N + K - 1: wherever the kernel touches the image.
  valid,  ///< N - K + 1: wherever it lies wholly inside. A kernel larger than the image is an error.
};

enum class ConvolveMethod {
  automatic,
  direct,
};

struct Offset {
  std::int64_t x = 0;
  std::int64_t y = 0;
};

struct ConvolveOptions {
  Mode mode = Mode::same;
  Border border = Border::constant;
  double fill = 0;  ///< The value outside the image for `Border::constant`.
  ConvolveMethod method = ConvolveMethod::automatic;
  /// Moves the kernel's anchor from tap (columns / 2, rows / 2), as `scipy.ndimage` does. The anchor must
  /// stay inside the kernel. Only for `Mode::same`.
  Offset origin = {};
};

/// The shape of the output of `convolve` and `correlate`.
Shape convolve_shape(Shape image, Shape kernel, Mode mode = Mode::same);

/// out[y, x] = sum over (j, i) of kernel[j, i] * image[y + ay - j, x + ax - i], for each channel, where the
/// anchor (ax, ay) is (columns / 2, rows / 2) + origin for `same`, (0, 0) for `full`, and the last tap for
/// `valid`. The image is extended by the border first.
///
/// The image and the output are both on the host or both on one GPU, and may overlap. The kernel has one
/// channel and finite taps; one on the GPU makes the call wait for the stream. Sums are in float64 if the
/// image or the output is, else in float32. An integer output is rounded half to even and saturated.
///
/// With n taps, and e = 2^-24 or 2^-53 for the type of the sums, an output is within
/// (n + 2) * e * sum(|kernel| * |image|) of the exact one. A NaN or infinity spoils the outputs whose kernel
/// rectangle covers it, and no others.
void convolve(ConstView image, ConstView kernel, View out, const ConvolveOptions& options = {},
              const Execution& execution = {});

/// out[y, x] = sum over (j, i) of kernel[j, i] * image[y - ay + j, x - ax + i], where the anchor is as above
/// for `same`, the last tap for `full`, and (0, 0) for `valid`. Everything else is as for `convolve`.
void correlate(ConstView image, ConstView kernel, View out, const ConvolveOptions& options = {},
               const Execution& execution = {});

}  // namespace halokit
