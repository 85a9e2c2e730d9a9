#pragma once

#include "generators/piv/deform.h"
#include "schedules/common/pointwise.h"
#include "schedules/piv/knobs.h"

namespace halokit::schedules {

// Places and weights are worked out for a run of pixels side by side. The taps are then fetched pixel by
// pixel, a row of four as one vector, which is far cheaper than gathering them.
inline void schedule_deform_cpu(algorithms::DeformStages& stages, const BlockKnobs& knobs,
                                const Halide::Target& target) {
  using Halide::TailStrategy;
  const int lanes = target.natural_vector_size<float>();
  const Halide::Var x = stages.output.args()[0];
  const Halide::Var y = stages.output.args()[1];
  const Halide::Var tap = stages.columns.args()[0];
  const Halide::Var task("task"), run("run"), lane("lane"), pair("pair"), frame("frame");
  const Halide::Var plane = stages.output.args()[2];
  stages.output.split(x, x, lane, lanes, TailStrategy::RoundUp)
      .tile(x, y, run, task, x, y, knobs.tile_width / lanes, knobs.tile_height, TailStrategy::GuardWithIf)
      .split(plane, pair, frame, 2, TailStrategy::RoundUp)
      .reorder(lane, x, frame, run, y, task, pair)
      .vectorize(lane)
      .fuse(task, pair, task)
      .parallel(task)
      .never_partition_all();
  const auto for_a_run = [&](Halide::Func& stage, const Halide::Var& level) -> Halide::Func& {
    return stage.compute_at(stages.output, level)
        .store_in(Halide::MemoryType::Stack)
        .bound_storage(x, knobs.tile_width)
        .never_partition_all();
  };
  // The two frames share the field.
  for_a_run(stages.place, run).reorder(plane, x).unroll(plane).vectorize(x, lanes, TailStrategy::RoundUp);
  for_a_run(stages.weights, frame).reorder(tap, x).unroll(tap).vectorize(x, lanes, TailStrategy::RoundUp);
  for_a_run(stages.columns, frame).vectorize(tap).unroll(x, 4, TailStrategy::RoundUp);
}

inline void schedule_deform_cuda(algorithms::DeformStages& stages, const BlockKnobs& knobs) {
  tile_into_grid(stages.output, knobs);
}

}  // namespace halokit::schedules
