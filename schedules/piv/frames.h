#pragma once

#include "generators/piv/frames.h"
#include "schedules/common/staging.h"
#include "schedules/piv/knobs.h"
#include "schedules/piv/records.h"

namespace halokit::schedules {

inline void schedule_load_frames(algorithms::LoadStages& stages, const algorithms::Source& source,
                                 const BlockKnobs& knobs, const Halide::Target& target) {
  tile_pointwise(stages.output, knobs, target);
  // Once for each task, or for each thread's column of pixels.
  stages.level.compute_at(stages.output,
                          target.has_gpu_feature() ? stages.output.args()[0] : Halide::Var("task"));
  specialize_types(stages.level, source);
  for (Halide::Stage copy : specialize_types(stages.output, source)) {
    if (!target.has_gpu_feature()) copy.specialize(source.unit_stride);
  }
}

inline void schedule_adjust_frames(Halide::Func& output, const Halide::Expr& adjustment,
                                   const BlockKnobs& knobs, const Halide::Target& target) {
  tile_pointwise(output, knobs, target).specialize(adjustment == abi::adjust_add);
}

inline void schedule_frame_moments(algorithms::MomentsOfFrames& stages, const BlockKnobs& knobs,
                                   const Halide::Target& target) {
  schedule_records(stages.cells, abi::moment_powers, knobs, target);
  schedule_records(stages.columns, abi::moment_powers, knobs, target);
  schedule_records(stages.totals, abi::moment_powers, knobs, target, false);
}

}  // namespace halokit::schedules
