#pragma once

#include <memory>
#include <optional>

#include "exec/pinned.h"
#include "exec/scratch.h"
#include "ops/filter/methods.h"

namespace halokit {

/// A Gaussian for `TrackerOptions::blur`, as one row of taps. A sigma of 0 gives one tap.
std::vector<double> blur_taps(double sigma);

/// Brings the searched region of one frame after another to the device, and smooths it.
class RegionFeed {
 public:
  /// For regions of at most `shape`, of frames with the type and memory of `frame`.
  RegionFeed(const Call& call, const ConstView& frame, Shape shape, const std::vector<double>& taps);

  /// The result is smaller than `region` by all taps but one, and lasts until the next call, which must come
  /// after the device is done with it.
  [[nodiscard]] ConstView take(const Call& call, const ConstView& region) const;

  /// Whether results always lie in the same memory.
  [[nodiscard]] bool has_own_memory() const { return pinned_ || blur_; }
  [[nodiscard]] DType dtype() const { return smoothed_ ? smoothed_->view().dtype : frame_dtype_; }

 private:
  DType frame_dtype_;
  std::optional<Pinned> pinned_;
  std::optional<Scratch> landed_;
  std::unique_ptr<Filter> blur_;
  std::optional<Scratch> smoothed_;
};

}  // namespace halokit
