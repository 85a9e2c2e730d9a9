#pragma once

#include "generators/filter/by_rows.h"
#include "schedules/common/staging.h"
#include "schedules/filter/knobs.h"

namespace halokit::schedules {

/// Keeps a block of a sum in vector registers while its terms are added, which are unrolled if they are
/// known. Returns its two stages.
inline std::array<Halide::Stage, 2> sum_block_in_vectors(Halide::Func& sum, int block, int lanes) {
  const Halide::Var u = sum.args()[0], lane("lane");
  sum.store_in(Halide::MemoryType::Register).bound_extent(u, block);
  std::array<Halide::Stage, 2> stages{sum, sum.update()};
  for (Halide::Stage& stage : stages)
    stage.split(u, u, lane, lanes).vectorize(lane).unroll(u).never_partition_all();
  sum.update().reorder(lane, u, sum.rvars()[0]);
  if (Halide::Internal::is_const(simplify(sum.update().get_schedule().rvars()[0].extent)))
    sum.update().unroll(sum.rvars()[0]);
  return stages;
}

// The line stays in the nearest cache, and nothing else is stored on the way.
inline void schedule_by_rows_cpu(algorithms::ByRows& stages, const FilterKnobs& knobs,
                                 const Halide::Target& target) {
  Halide::Func& output = stages.output;
  const Halide::Var u = output.args()[0], y = output.args()[1], item = output.args()[2];
  const Halide::Var task("task"), block("block");
  const int lanes = target.natural_vector_size(stages.line.type());
  const int out_lanes = std::min(target.natural_vector_size(output.type()), knobs.tile_width);
  output.split(u, block, u, knobs.tile_width, Halide::TailStrategy::ShiftInwards)
      .vectorize(u, std::max(lanes, out_lanes))
      .unroll(u)
      .split(y, task, y, knobs.tile_height, Halide::TailStrategy::GuardWithIf)
      .fuse(task, item, task)
      .parallel(task)
      .never_partition_all();
  sum_block_in_vectors(stages.across.compute_at(output, block), knobs.tile_width, lanes);

  stages.line.compute_at(output, y).hoist_storage(output, task).align_bounds(u, lanes);
  for (const int update : {0, 1}) {
    const Halide::RDom& r = stages.blocks.at(update);
    stages.line.update(update)
        .allow_race_conditions()
        .vectorize(r.x, lanes)
        .unroll(r.x)
        .never_partition_all();
    Halide::Func& down = stages.down.at(update).compute_at(stages.line, r.y);
    for (const Halide::Stage& stage : sum_block_in_vectors(down, knobs.tile_width, lanes))
      specialize_types(stage, stages.source);
  }
  stages.line.update(2).unscheduled();
  stages.rows.compute_root();
  stages.margin.compute_root();
}

}  // namespace halokit::schedules
