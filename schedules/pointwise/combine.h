#pragma once

#include "schedules/common/pointwise.h"
#include "schedules/pointwise/knobs.h"

namespace halokit::schedules {

/// Each of the operations that may be `chosen` gets a loop of its own.
inline void schedule_combine(Halide::Func& output, const std::vector<Halide::Expr>& chosen,
                             const BlockKnobs& knobs, const Halide::Target& target) {
  tile_pointwise(output, knobs, target);
  for (const Halide::Expr& test : chosen) output.specialize(test);
}

}  // namespace halokit::schedules
