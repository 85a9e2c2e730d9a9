#pragma once

#include "explore/problem.h"

namespace halokit::explore {

/// The search for a fused transform, of images or of signals. Its functions are those of `Problem`.
struct FusedSearch {
  Shape taps;
  bool signal;
  DType dtype;

  [[nodiscard]] std::vector<VariantInfo> shipped(Target target) const;
  [[nodiscard]] Space space(Target target) const;
  bool complete(Knobs& knobs, Target target) const;
};

}  // namespace halokit::explore
