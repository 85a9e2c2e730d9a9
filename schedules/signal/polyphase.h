#pragma once

#include "generators/signal/polyphase.h"
#include "schedules/common/staging.h"
#include "schedules/signal/knobs.h"

namespace halokit::schedules {

// One loop over the taps sums a column of outputs, which share their weights and their look-ups. No ratio
// needs a gather: a vector is a band of outputs, which take each sample together, or else it runs along the
// taps.
inline void schedule_polyphase_cpu(algorithms::PolyphaseStages& stages, const algorithms::Source& source,
                                   const PolyphaseKnobs& knobs) {
  using Halide::MemoryType;
  using Halide::TailStrategy;
  const Halide::Var &lane = stages.lane, &u = stages.u, &y = stages.y;
  const Halide::Var tile_u("tile_u"), task("task"), own("own"), row("row");
  const int vector = knobs.lanes * knobs.band;
  Halide::Func &output = stages.output, &parts = stages.parts;
  output.tile(u, y, own, row, vector, knobs.tile_height, TailStrategy::GuardWithIf)
      .split(u, tile_u, u, knobs.tile_width / vector, TailStrategy::GuardWithIf)
      .fuse(tile_u, y, task)
      .fuse(task, stages.item, task)
      .parallel(task)
      .vectorize(own)
      .never_partition_all();
  stages.sum.compute_at(output, row).store_in(MemoryType::Register).bound_extent(u, vector);
  stages.sum.vectorize(u).update().atomic().vectorize(stages.lanes).vectorize(u);

  const Halide::Var& along = knobs.band > 1 ? u : lane;
  Halide::Func kept = parts.in();
  kept.compute_at(output, u)
      .store_in(MemoryType::Stack)
      .bound_extent(u, vector)
      .bound_extent(y, knobs.tile_height)
      .reorder(along, y, knobs.band > 1 ? lane : u)
      .vectorize(along)
      .unroll(y);
  parts.compute_at(kept, knobs.band > 1 ? lane : u).store_in(MemoryType::Register).vectorize(along).unroll(y);
  parts.update().reorder(along, y, stages.rounds).vectorize(along).unroll(y);
  specialize_types(kept, source);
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
