#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "halokit/convolve.h"
#include "halokit/execution.h"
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
};

enum class PivStatus {
  ok,
  outlier,  ///< Not measured, or rejected by the median test. u and v come from the neighbours, or are NaN.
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
  double x = 0;  ///< The window's centre, times `scale`.
  double y = 0;
  double u = 0;  ///< The displacement from the first frame to the second, times `scale` / `dt`.
  double v = 0;
  double quality = 0;  ///< The highest peak over the highest outside the 5x5 points around it; at most 1000.
  PivStatus status = PivStatus::ok;
};

struct PivField {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<PivVector> vectors;  ///< Row by row. The first window starts at the frame's top-left pixel.
};

/// Particle image velocimetry: how far the pattern in each window has moved from frame `a` to frame `b`.
///
/// Windows less their means are correlated, and a Gaussian through three points refines the peak. It must lie
/// within half a window of what the previous pass found. Vectors whose residual in the normalised median test
/// (8 neighbours, epsilon 0.1 pixel) exceeds 2 are replaced. The field is then smoothed by (1, 2, 1) / 4, and
/// deforms each frame halfway toward the other for the next pass.
///
/// The frames have one channel, and are both on the host or both on one GPU, where the call waits for the
/// stream. Arithmetic is in float32, and a pixel that is not finite there is as if masked. Devices agree
/// within 0.01 pixel, unless two peaks or the median test are tied to rounding.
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
