#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "halokit/convolve.h"
#include "halokit/execution.h"
#include "halokit/nd_view.h"
#include "halokit/view.h"

namespace halokit {

struct PivOptions {
  /// One for each pass, with sides from 8 to 1024. The last gives the grid of the result.
  std::vector<Shape> windows = {{64, 64}, {32, 32}, {32, 32}};
  /// Between the windows of the last pass; 0 is half a window, which earlier passes always take.
  Offset step = {};
  /// Only pixels where this is not zero count. It has the frames' shape, as has the next.
  std::optional<ConstView> mask = {};
  std::optional<ConstView> background = {};  ///< Subtracted from every frame.
  bool y_up = false;                         ///< y is then measured up from the last row, and v changes sign.
  double scale = 1;                          ///< The length of a pixel.
  double dt = 1;                             ///< The time between the two frames.

  /// Pixels are weighted by (1 - taper * t^2)^2 along each axis, where t goes from -1 to 1 across a window.
  /// It is from 0 to 1. By default the first pass has none, and the others 7.5 / side, but from 0.22 to 0.5.
  std::optional<double> taper = {};
  std::optional<double> highpass = {};  ///< Frames lose their Gaussian blur of this sigma.
  std::optional<double> cap = {};  ///< Then pixels are cut to so many standard deviations above the mean.

  // A vector of the last pass must reach the first two. Those of all passes must keep within the next two.
  double min_quality = 1.3;
  double min_correlation = 0.1;
  double max_residual = 2;  ///< Of the normalised median test. A quality of 2 doubles it.
  std::optional<std::array<double, 4>> limits =
      {};  ///< The least and the most u, and then v, as they are reported.
  bool second_peak =
      true;  ///< In place of a peak that is rejected, the second is taken if it passes all tests.

  bool from_first =
      false;           ///< A vector starts at its place in the first frame, instead of being halfway there.
  bool dense = false;  ///< A vector at every pixel.
  double dense_sigma = 2.5;  ///< Each is fitted to the pixels under a Gaussian of this sigma.
};

enum class PivStatus {
  ok,
  outlier,  ///< Not measured, or rejected. u and v come from the neighbours, or are NaN.
  blank,    ///< The window is flat in one of the frames. u, v and the quality are NaN, as for the next.
  masked,   ///< Under half of the window counts.
};

constexpr std::string_view name_of(PivStatus status) {
  switch (status) {
    case PivStatus::ok: return "ok";
    case PivStatus::outlier: return "outlier";
    case PivStatus::blank: return "blank";
    case PivStatus::masked: break;
  }
  return "masked";
}

struct PivVector {
  double x = 0;  ///< The window's centre, or the centroid of its pixels if some do not count; times `scale`.
  double y = 0;
  double u = 0;  ///< The displacement from the first frame to the second, times `scale` / `dt`.
  double v = 0;
  double quality = 0;  ///< The highest peak over the highest outside the 5x5 points around it; at most 1000.
  PivStatus status = PivStatus::ok;
  /// About two in three vectors that are ok lie within this of the displacement. It is NaN for the others.
  double uncertainty = 0;
  double correlation = 0;  ///< The windows' correlation coefficient at the peak.
  double raw_u = 0;        ///< Of the highest peak, whether it was rejected or not.
  double raw_v = 0;
};

struct PivField {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<PivVector> vectors;  ///< Row by row. The first window starts at the frame's top-left pixel.
};

/// The derivatives of a field along its own x and y.
struct PivGradient {
  double du_dx = 0, du_dy = 0, dv_dx = 0, dv_dy = 0;

  [[nodiscard]] double vorticity() const { return dv_dx - du_dy; }
  [[nodiscard]] double divergence() const { return du_dx + dv_dy; }
  /// The small-strain tensor has du_dx, dv_dy, and this off its diagonal.
  [[nodiscard]] double shear_strain() const { return (du_dy + dv_dx) / 2; }
};

/// For each vector, by central differences, which are one-sided at an edge or beside a NaN. They are exact
/// for a linear field, and NaN where the vector is, or has no neighbour along an axis.
std::vector<PivGradient> piv_gradients(const PivField& field);

/// Particle image velocimetry: how far the pattern in each window has moved from frame `a` to frame `b`.
///
/// Windows less their means are correlated, and a Gaussian through three points refines the peak. It must lie
/// within half a window of what the previous pass found. A vector is replaced if it fails a threshold, a
/// limit or the normalised median test (8 neighbours, epsilon 0.1 pixel), or if it is a weak peak among weak
/// ones, as noise is. The field is then smoothed by (1, 3, 1) / 5, and deforms each
/// frame halfway toward the other for the next pass.
///
/// A dense field starts from the last pass, and takes six steps of Lucas and Kanade's method on frames of
/// even brightness and contrast. A pixel has the quality and the status of the nearest window, no correlation
/// and no raw vector. It is `masked` only if it does not count itself.
///
/// The frames have one channel, and are both on the host or both on one GPU, where the call waits for the
/// stream. Arithmetic is in float32, and a pixel that is not finite there is as if masked. Devices agree
/// within 0.01 pixel, unless two peaks or a test are tied to rounding.
PivField piv(ConstView a, ConstView b, const PivOptions& options = {}, const Execution& execution = {});

/// Keeps the working space of `piv` for frames of one shape. Move-only; use it from one thread at a time.
class PivPlan {
 public:
  /// The mask and the background are copied. A device or a number of threads that `execution` names is the
  /// default of every run. Otherwise the first run decides, weighing the start of CUDA against
  /// `expected_pairs` pairs.
  PivPlan(Shape frame, const PivOptions& options = {}, std::int64_t expected_pairs = 1,
          const Execution& execution = {});
  ~PivPlan();
  PivPlan(PivPlan&&) noexcept;
  PivPlan& operator=(PivPlan&&) noexcept;
  PivPlan(const PivPlan&) = delete;
  PivPlan& operator=(const PivPlan&) = delete;

  /// Gives what `piv` would.
  PivField run(ConstView a, ConstView b, const Execution& execution = {});

  /// The same for each pair of two arrays of (pairs, rows, columns). A GPU takes many at a time.
  std::vector<PivField> run_each(const nd::ConstView& a, const nd::ConstView& b,
                                 const Execution& execution = {});

  /// Leaves a dense field beside the frames, whatever `PivOptions::dense` is, and returns that of the
  /// windows. `out` has the frames' size and five channels: u, v, the uncertainty, the quality and the status
  /// as a number.
  PivField run_dense(ConstView a, ConstView b, View out, const Execution& execution = {});

  /// Gives the frames of a pair, which must stay valid until it is called again.
  using PairSource = std::function<std::array<ConstView, 2>(std::int64_t index)>;

  /// One field from the sum of the correlation planes of all the pairs, for a steady flow with too few
  /// particles in any one. Each pass asks for pairs 0 to `pairs` - 1 in order.
  PivField ensemble(std::int64_t pairs, const PairSource& source, const Execution& execution = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace halokit
