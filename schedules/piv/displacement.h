#pragma once

#include "generators/piv/displacement.h"
#include "schedules/piv/knobs.h"

namespace halokit::schedules {

// On one thread: the caller shares out the windows.
inline void schedule_displacement_cpu(algorithms::DisplacementStages& stages,
                                      const DisplacementKnobs& knobs) {
  const Halide::Var lane = stages.lane_peaks[0].args()[0];
  const Halide::Var w = stages.output.args()[1];
  stages.output.unroll(stages.output.args()[0]);
  for (Halide::Func& across : stages.peaks) across.compute_at(stages.output, w);
  for (Halide::Func& down : stages.lane_peaks) {
    down.compute_at(stages.output, w).vectorize(lane);
    down.update()
        .reorder(lane, stages.points.x, stages.points.y)
        .vectorize(lane)
        .unroll(stages.points.x, knobs.rows)
        .never_partition_all();
  }
}

// A block takes a plane, with a thread for each lane.
inline void schedule_displacement_cuda(algorithms::DisplacementStages& stages,
                                       const DisplacementKnobs& knobs) {
  const Halide::Var lane = stages.lane_peaks[0].args()[0];
  const Halide::Var k = stages.output.args()[0];
  const Halide::Var w = stages.output.args()[1];
  stages.output.gpu_blocks(w).gpu_threads(k);
  const auto shared = [&](Halide::Func stage) {
    return stage.in().compute_at(stages.output, w).store_in(Halide::MemoryType::GPUShared);
  };
  for (Halide::Func& down : stages.lane_peaks) {
    down.compute_at(shared(down).gpu_threads(lane), lane);
    down.update().unroll(stages.points.x, knobs.rows).never_partition_all();
  }
  for (Halide::Func& across : stages.peaks)
    across.compute_at(shared(across).gpu_threads(w), w).update().unroll(stages.lanes.x);
}

}  // namespace halokit::schedules
