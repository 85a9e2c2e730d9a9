#pragma once

#include "generators/warp/reorient.h"
#include "schedules/common/cpu_transpose.h"
#include "schedules/warp/knobs.h"

namespace halokit::schedules {

// A square's channels are taken apart, transposed in registers, and interleaved again. A tile of squares uses
// whole cache lines on both sides.
inline void schedule_transpose_cpu(algorithms::Reorientation& stages, const ReorientKnobs& knobs) {
  const std::vector<Halide::RVar> r = stages.output.rvars();
  const Halide::RVar task("task");
  stages.output.update()
      .allow_race_conditions()
      .unroll(r[0])
      .vectorize(r[1])
      .unroll(r[2])
      .fuse(r[6], r[7], task)
      .parallel(task)
      .never_partition_all();
  const Halide::LoopLevel square(stages.output, r[3]);
  transpose_in_registers(stages.transposed, square, knobs.lanes);
  for (Halide::Func& step : stages.transposed.steps) {
    const std::vector<Halide::Var> args = step.args();
    step.bound(args[4], 0, knobs.channels).unroll(args[4]);
    for (const int axis : {2, 3, 5, 6, 7}) step.bound_extent(args[axis], 1);
  }
}

inline void schedule_reverse_cpu(Halide::Func& output, Halide::ImageParam image, const ReorientKnobs& knobs) {
  const std::vector<Halide::Var> args = output.args();
  const Halide::Var &x = args[0], &y = args[1], &channel = args[2], task("task");
  output.reorder(channel, x)
      .unroll(channel)
      .vectorize(x, knobs.lanes, Halide::TailStrategy::ShiftInwards)
      .split(y, task, y, knobs.tile_height, Halide::TailStrategy::GuardWithIf)
      .fuse(task, args[3], task)
      .parallel(task)
      .never_partition_all();
  // Channels are taken apart only by loads that run forward.
  Halide::Func apart = image.in();

  apart.compute_at(output, x).vectorize(apart.args()[0]).unroll(apart.args()[2]);
}

}  // namespace halokit::schedules
