#pragma once

#include "generators/match/moments.h"
#include "schedules/match/knobs.h"

namespace halokit::schedules {

inline void schedule_moments_cpu(algorithms::MomentsStages& stages) {
  const std::vector<Halide::Var> args = stages.output.args();
  const Halide::Var task("task"), lane = stages.partial.args()[0];
  stages.output.unroll(args[0]).fuse(args[1], args[2], task).fuse(task, args[3], task).parallel(task);
  stages.partial.compute_at(stages.output, task).vectorize(lane);
  stages.partial.update().reorder(lane, stages.samples.x, stages.samples.y).vectorize(lane);
}

// A block takes one segment of one group, and its threads' sums meet in shared memory.
inline void schedule_moments_cuda(algorithms::MomentsStages& stages) {
  const std::vector<Halide::Var> args = stages.output.args();
  const Halide::Var lane = stages.partial.args()[0];
  stages.output.gpu_threads(args[0]).gpu_blocks(args[1], args[2], args[3]);
  stages.total.compute_at(stages.output, args[0]);
  Halide::Func shared = stages.partial.in();
  shared.compute_at(stages.output, args[1]).store_in(Halide::MemoryType::GPUShared).gpu_threads(lane);
  stages.partial.compute_at(shared, lane)
      .update()
      .unroll(stages.samples.x, 4, Halide::TailStrategy::GuardWithIf);
}

}  // namespace halokit::schedules
