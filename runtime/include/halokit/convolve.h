#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "halokit/border.h"
#include "halokit/execution.h"
#include "halokit/nan_policy.h"
#include "halokit/view.h"

namespace halokit {

/// Which outputs are computed, for an image of N and a kernel of K along an axis.
enum class Mode {
  same,   ///< N, aligned as in `scipy.ndimage`, even kernels included.
  full,   ///< N + K - 1: wherever the kernel touches the image.
  valid,  ///< N - K + 1: wherever it lies wholly inside. A kernel larger than the image is an error.
};

enum class ConvolveMethod {
  automatic,  ///< The fastest of the next three, by a cost model.
  direct,     ///< The sum as it is written.
  separable,  ///< Down the columns, then across the rows. Refuses a kernel that is not of rank one, to
              ///< rounding.
  fft,        ///< Products of spectra, in tiles. On the GPU it may wait for the stream, and need cuFFT.
  matrix,  ///< A sparse matrix times the flattened image; see `convolution_matrix`. For study, not for speed.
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
  std::int64_t origin_z = 0;  ///< Likewise, for a kernel of three axes.
  NanPolicy nan = NanPolicy::propagate;
};

/// The shape of the output of `convolve` and `correlate`.
Shape convolve_shape(Shape image, Shape kernel, Mode mode = Mode::same);

/// out[y, x] = sum over (j, i) of kernel[j, i] * image[y + ay - j, x + ax - i], for each channel. The anchor
/// (ax, ay) is (columns / 2, rows / 2) + origin for `same`, (0, 0) for `full`, and the last tap for `valid`.
/// The image is extended by the border first.
///
/// The image and the output are both on the host or both on one GPU, and may overlap. The kernel has one
/// channel and finite taps; one on the GPU makes the call wait for the stream. Sums are in float64 if the
/// image or the output is, else in float32. An integer output is rounded half to even and saturated.
///
/// With e = 2^-24 or 2^-53 for the type of the sums, and barring underflow, an output is off by at most:
/// - direct, matrix: (taps + 2) * e * sum(|kernel| * |image|), over its window;
/// - separable: (kernel rows + columns + 12) * e * sum(|kernel|) * max(|image|), over its window;
/// - fft: 32 * e * sum(|kernel|) * max(|image|), over the whole image and the fill, provided that
///   product is under 1e-5 of overflow.
/// - automatic: as the method that it takes, but by `fft` no more than 2e-4 * sum(|kernel|) * max(|image|)
///   within 32 pixels of its window. A kernel and an image without negatives give none.
///
/// A NaN or infinity reaches the outputs whose kernel rectangle covers it, and no others. With
/// `NanPolicy::skip`, out = sum(kernel) * (the sum over the samples that are not NaN) / (the sum of their
/// taps), and each of those two sums has the bound above. It is NaN where the second is under 2^-40 *
/// sum(|kernel|). A kernel that sums to 0 is then an error.
void convolve(ConstView image, ConstView kernel, View out, const ConvolveOptions& options = {},
              const Execution& execution = {});

/// out[y, x] = sum over (j, i) of kernel[j, i] * image[y - ay + j, x - ax + i], where the anchor is as above
/// for `same`, the last tap for `full`, and (0, 0) for `valid`. Everything else is as for `convolve`.
void correlate(ConstView image, ConstView kernel, View out, const ConvolveOptions& options = {},
               const Execution& execution = {});

/// Whether the kernel is flipped.
enum class Operation { convolve, correlate };

/// A kernel made ready for many images of one shape and type: the device and method are chosen, and the taps
/// or their spectrum are in place. Copies share that state, and several threads may run it at once.
class ConvolvePlan {
 public:
  /// Of `image` and `out`, only the shapes, types and memory matter. The kernel is copied.
  ConvolvePlan(ConstView image, ConstView kernel, View out, const ConvolveOptions& options = {},
               const Execution& execution = {}, Operation operation = Operation::convolve);

  /// Gives what `convolve` or `correlate` would. Strides may differ from run to run.
  void run(ConstView image, View out, const Execution& execution = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Compressed sparse rows, as in `scipy.sparse.csr_array`.
struct SparseMatrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<std::int64_t> row_starts;  ///< rows + 1 positions in the two below.
  std::vector<std::int32_t> indices;     ///< Rising within a row.
  std::vector<double> values;            ///< None is zero.
};

/// The matrix that takes one channel of an image, flattened row by row, to that channel of the output: doubly
/// block Toeplitz for a zero border, and circulant for `wrap`. A constant border must have a fill of 0.
///
/// Here and for `ConvolveMethod::matrix`, output pixels times taps may be at most 2^28.
SparseMatrix convolution_matrix(Shape image, ConstView kernel, const ConvolveOptions& options = {},
                                Operation operation = Operation::convolve);

}  // namespace halokit
