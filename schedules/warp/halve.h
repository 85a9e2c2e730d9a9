#pragma once

#include "generators/warp/halve.h"
#include "schedules/warp/knobs.h"

namespace halokit::schedules {

// A row passes through the nearest cache. Its pixels are picked by shuffles.
inline void schedule_halve_cpu(algorithms::HalveStages& stages, const HalveKnobs& knobs,
                               const Halide::Target& target) {
  using Halide::TailStrategy;
  const Halide::Var task("task");
  Halide::Func& output = stages.output;
  const int lanes = target.natural_vector_size(stages.line.type());
  output.split(stages.y, task, stages.y, knobs.tile_height, TailStrategy::GuardWithIf)
      .fuse(task, stages.item, task)
      .parallel(task)
      .vectorize(stages.c)
      .vectorize(stages.x, knobs.pixels, TailStrategy::ShiftInwards)
      .never_partition_all();
  stages.line.compute_at(output, stages.y).hoist_storage(output, task).align_bounds(stages.u, lanes);
  stages.line.update(0).allow_race_conditions().vectorize(stages.blocks.x, lanes).unroll(stages.blocks.x);
  stages.line.update(1).unscheduled();

  Halide::Func& row = stages.row;
  row.compute_at(output, stages.y)
      .hoist_storage(output, task)
      .bound(stages.c, 0, knobs.channels)
      .vectorize(stages.c)
      .vectorize(stages.x, knobs.pixels, TailStrategy::RoundUp);
  stages.sums.compute_at(row, stages.x)
      .store_in(Halide::MemoryType::Register)
      .bound_extent(stages.u, 2 * knobs.channels * knobs.pixels)
      .vectorize(stages.u);
  row.update(0).vectorize(stages.c).vectorize(stages.edge_row.x, 4, TailStrategy::GuardWithIf);
  row.update(1).vectorize(stages.c);
}

}  // namespace halokit::schedules
