#pragma once

#include "generators/signal/iir.h"
#include "schedules/common/cpu_transpose.h"
#include "schedules/common/staging.h"
#include "schedules/signal/knobs.h"

namespace halokit::schedules {

// Serial: it is one tile of a task. The vectors of its lanes take turns, and hide each other's latency.
inline void schedule_iir_cpu(algorithms::IirStages& stages, const algorithms::Source& source,
                             const IirKnobs& knobs, int side) {
  using Halide::MemoryType;
  using Halide::TailStrategy;
  const Halide::Var &t = stages.t, &lane = stages.lane;
  const Halide::Var own("own"), step("step");
  Halide::Func& work = stages.work;
  work.compute_root()
      .store_in(MemoryType::Stack)
      .bound(lane, 0, knobs.tile_height)
      .bound(stages.item, 0, 1)
      .bound_storage(t, knobs.state() + (knobs.samples ? knobs.tile_width : 0))
      .reorder_storage(lane, t);
  for (int update = 0; update < work.num_update_definitions(); ++update) {
    work.update(update)
        .split(lane, lane, own, side)
        .reorder(own, lane, stages.loops[update])
        .vectorize(own)
        .unroll(lane);
  }
  specialize_types(work.update(2), source);
  specialize_types(work.update(1), source);

  Halide::Func& by_lanes = stages.by_lanes.copy;
  by_lanes.compute_at(work, lane).store_in(MemoryType::Register).reorder_storage(lane, t);
  schedule_transpose(stages.by_lanes, lane, t, side);
  by_lanes.unroll(t);
  if (!knobs.samples) return;

  stages.output.tile(t, lane, step, own, side, side, TailStrategy::GuardWithIf)
      .vectorize(step)
      .unroll(own)
      .never_partition(lane, stages.item);
  Halide::Func& by_time = stages.by_time.copy;
  by_time.compute_at(stages.output, t)
      .store_in(MemoryType::Register)
      .bound_extent(t, side)
      .bound_extent(lane, side);
  schedule_transpose(stages.by_time, t, lane, side);
}

/// A warp copies 32 steps of one lane at a time.
inline Halide::Stage copy_along_time(Halide::Stage stage, const Halide::Var& t, const Halide::Var& lane,
                                     int warps) {
  const Halide::Var thread("thread"), warp("warp");
  return stage.split(t, t, thread, 32)
      .split(lane, lane, warp, warps)
      .reorder(t, lane, thread, warp)
      .unroll(t)
      .unroll(lane)
      .gpu_threads(thread, warp)
      .never_partition_all();
}

// A thread has a lane. Unless the lanes are adjacent, its samples come and go through shared memory, where
// the rows have an odd length.
inline void schedule_iir_cuda(algorithms::IirStages& stages, const algorithms::Source& source,
                              const IirKnobs& knobs) {
  using Halide::MemoryType;
  using Halide::TailStrategy;
  const Halide::Var &t = stages.t, &lane = stages.lane, &item = stages.item;
  const Halide::Var block("block"), tile("tile"), thread("thread"), warp("warp");
  const int warps = knobs.tile_height / 32;
  const auto share = [&](Halide::Func& stage, const Halide::Func& output) -> Halide::Func& {
    return stage.compute_at(output, block)
        .store_in(MemoryType::GPUShared)
        .bound(t, 0, knobs.tile_width)
        .bound_extent(lane, knobs.tile_height)
        .bound_storage(t, knobs.tile_width + 1);
  };

  Halide::Func& output = knobs.samples ? stages.output : stages.end;
  if (knobs.samples) output.split(t, tile, t, knobs.tile_width, TailStrategy::GuardWithIf);
  Halide::Func& by_threads = knobs.samples && !knobs.across ? share(stages.results, output) : output;
  if (knobs.across) {
    // Eight lanes fill a sector of memory.
    output.tile(lane, item, block, item, thread, warp, 8, knobs.tile_height / 8, TailStrategy::GuardWithIf);
  } else {
    output.split(lane, block, lane, knobs.tile_height, TailStrategy::GuardWithIf);
    specialize_types(copy_along_time(share(stages.loaded, output), t, lane, warps), source);
    if (knobs.samples) copy_along_time(output, t, lane, warps);
    by_threads.split(lane, warp, thread, 32);
  }
  if (knobs.samples) output.reorder(thread, warp, block, item, tile);
  output.gpu_blocks(block, item).never_partition_all();
  const Halide::Var& inner = knobs.samples ? t : stages.k;
  by_threads.reorder(inner, thread, warp).unroll(inner).gpu_threads(thread, warp);

  Halide::Func& work = stages.work;
  work.compute_at(by_threads, thread)
      .store_in(MemoryType::Register)
      .bound_storage(t, knobs.state() + (knobs.samples ? knobs.tile_width : 0));
  work.update(0).unroll(stages.loops[0]);
  if (knobs.samples) work.update(1).unroll(stages.loops[1]);
  for (int update = 1; update < work.num_update_definitions(); ++update) {
    work.update(update).never_partition_all();
    if (knobs.across) specialize_types(work.update(update), source);
  }
}

// A thread has a group. Unrolled, its state stays in registers. A CPU has so few states to carry that it
// needs no schedule.
inline void schedule_carry_cuda(Halide::Func& states, const IirCarryKnobs& knobs) {
  const Halide::Var group = states.args()[2], item = states.args()[3], thread("thread");
  // Left on the host, the `undef` would demand a host buffer.
  states.gpu_single_thread();
  states.update()
      .unroll(states.rvars()[0])
      .fuse(group, item, group)
      .gpu_tile(group, thread, knobs.threads, Halide::TailStrategy::GuardWithIf)
      .never_partition_all();
}

}  // namespace halokit::schedules
