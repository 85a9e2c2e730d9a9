#pragma once

#include "generators/warp/reorient.h"
#include "schedules/warp/knobs.h"

namespace halokit::schedules {

// A square's channels are taken apart, transposed in registers, and interleaved again. A tile of squares uses
// whole cache lines on both sides.
inline void schedule_transpose_cpu(algorithms::Transposition& stages, const ReorientKnobs& knobs) {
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
  for (Halide::Func& step : stages.steps) {
    const std::vector<Halide::Var> args = step.args();
    step.compute_at(stages.output, r[3])
        .store_in(Halide::MemoryType::Register)
        .bound(args[2], 0, knobs.channels);
    for (const int axis : {0, 1}) step.bound(args[axis], 0, knobs.lanes);
    for (const int axis : {3, 4, 5}) step.bound_extent(args[axis], 1);
    step.vectorize(args[0]).unroll(args[1]).unroll(args[2]);
  }
}

inline void schedule_reverse_cpu(Halide::Func& output, Halide::ImageParam image, const ReorientKnobs& knobs) {
  const std::vector<Halide::Var> args = output.args();
  const Halide::Var &x = args[0], &y = args[1], &channel = args[2], task("task");
  output.reorder(channel, x, y)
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
