#pragma once

#include <memory>

#include "exec/constants.h"
#include "halokit/array.h"
#include "ops/warp/interpolant.h"

namespace halokit {

struct Resampling {
  Interpolation interpolation;
  bool antialias;
  DType sums;

  bool operator==(const Resampling&) const = default;
  [[nodiscard]] const Interpolant& interpolant(double scale) const {
    return Interpolant::of(scale == 1 ? Interpolation::nearest : interpolation);
  }
  [[nodiscard]] double stretch(double scale) const { return antialias ? std::max(scale, 1.0) : 1; }
  /// Half the length of a window.
  [[nodiscard]] double reach(double scale) const { return interpolant(scale).reach(sums) * stretch(scale); }
};

/// One axis of a resize.
struct ResizedAxis {
  std::int64_t inputs, outputs, channels;
  Resampling how;
  const cuda::Gpu* gpu;  ///< That its tables stay on.

  bool operator==(const ResizedAxis&) const = default;
};

inline double scale_of(std::int64_t inputs, std::int64_t outputs) {
  return static_cast<double>(inputs) / static_cast<double>(outputs);
}

/// The windows along one axis, as `algorithms::ResizedAxis` has them.
class AxisWindows {
 public:
  /// Making them takes ten times as long as a GPU takes to use them, so the last few small ones are kept.
  static std::shared_ptr<const AxisWindows> of(const ResizedAxis& axis);
  static void forget();

  explicit AxisWindows(const ResizedAxis& axis);

  [[nodiscard]] Constants first(const Call& call) const { return {call, first_, &first_residence_}; }
  [[nodiscard]] Constants weights(const Call& call) const {
    return {call, weights_.view(), &weights_residence_};
  }

  double scale;
  std::int64_t taps;
  int least = 0, most = 0;

 private:
  ResizedAxis axis_;
  std::vector<std::int32_t> first_;
  Array weights_;
  mutable Constants::Residence first_residence_, weights_residence_;
};

}  // namespace halokit
