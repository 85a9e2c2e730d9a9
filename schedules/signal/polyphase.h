#pragma once

#include "generators/signal/polyphase.h"
#include "schedules/common/staging.h"
#include "schedules/signal/knobs.h"

namespace halokit::schedules {

// Vectors run along the taps, so that no ratio needs a gather. Those of as many outputs are then added up
// into one.
inline void schedule_polyphase_cpu(algorithms::PolyphaseStages& stages, const algorithms::Source& source,
                                   const PolyphaseKnobs& knobs) {
  using Halide::TailStrategy;
  const Halide::Var &lane = stages.lane, &u = stages.u, &y = stages.y;
  const Halide::Var tile_u("tile_u"), tile_y("tile_y"), task("task"), own("own");
  Halide::Func& output = stages.output;
  output.split(u, u, own, knobs.lanes, TailStrategy::GuardWithIf)
      .tile(u, y, tile_u, tile_y, u, y, knobs.tile_width / knobs.lanes, knobs.tile_height,
            TailStrategy::GuardWithIf)
      .fuse(tile_u, tile_y, task)
      .fuse(task, stages.item, task)
      .parallel(task)
      .vectorize(own)
      .never_partition_all();
  for (Halide::Func* stage : {&stages.sum, &stages.parts})
    stage->compute_at(output, u).store_in(Halide::MemoryType::Register).bound_extent(u, knobs.lanes);
  stages.sum.vectorize(u).update().atomic().vectorize(stages.lanes).vectorize(u);
  specialize_types(stages.parts.vectorize(lane).unroll(u), source);
  specialize_types(stages.parts.update()
                       .split(u, u, own, knobs.together)
                       .reorder(lane, own, stages.rounds, u)
                       .vectorize(lane)
                       .unroll(own)
                       .unroll(u),
                   source);
}

// A thread sums a column of outputs, which share their weights. With several `lanes`, so many threads take
// turns at the taps, and read adjacent samples however far apart the windows are.
inline void schedule_polyphase_cuda(algorithms::PolyphaseStages& stages, const algorithms::Source& source,
                                    const PolyphaseKnobs& knobs) {
  using Halide::MemoryType;
  const Halide::Var &lane = stages.lane, &u = stages.u, &y = stages.y;
  const Halide::Var tile_u("tile_u"), tile_y("tile_y");
  Halide::Func &output = stages.output, &parts = stages.parts;
  output
      .tile(u, y, tile_u, tile_y, u, y, knobs.tile_width, knobs.tile_height,
            Halide::TailStrategy::GuardWithIf)
      .gpu_blocks(tile_u, tile_y, stages.item)
      .never_partition_all();
  if (knobs.lanes == 1) {
    output.reorder(y, u).unroll(y).gpu_threads(u);
    parts.compute_at(output, u).bound_extent(y, knobs.tile_height);
  } else {
    output.gpu_threads(u, y);
    Halide::Func shared = parts.in();
    shared.compute_at(output, tile_u)
        .store_in(MemoryType::GPUShared)
        .bound_extent(u, knobs.tile_width)
        .bound_extent(y, knobs.tile_height)
        .align_storage(lane, knobs.lanes + 1)
        .reorder(y, lane, u)
        .unroll(y)
        .gpu_threads(lane, u);
    parts.compute_at(shared, lane);
    stages.sum.update().unroll(stages.lanes);
  }
  specialize_types(parts.store_in(MemoryType::Register).unroll(y), source);
  specialize_types(parts.update().reorder(y, stages.rounds).unroll(y), source);
}

}  // namespace halokit::schedules
