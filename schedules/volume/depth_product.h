#pragma once

#include "generators/volume/depth_product.h"
#include "schedules/volume/knobs.h"

namespace halokit::schedules {

// Planes lie far apart, so a task first gathers its few frequencies of all of them.
inline void schedule_depth_product_cpu(algorithms::DepthProduct& stages, const DepthProductKnobs& knobs) {
  const std::vector<Halide::Var> args = stages.output.args();
  const Halide::Var &lane = args[0], &part = args[1], &block = args[2], &z = args[3];
  const Halide::Var task("task"), run("run");
  stages.output.split(block, task, block, knobs.blocks, Halide::TailStrategy::GuardWithIf)
      .split(z, run, z, knobs.run, Halide::TailStrategy::RoundUp)
      .reorder(lane, part, z, block, run, task)
      .vectorize(lane)
      .unroll(part)
      .unroll(z)
      .parallel(task);
  for (Halide::Func* gathered : {&stages.window, &stages.weights})
    gathered->compute_at(stages.output, task)
        .bound_storage(block, knobs.blocks | 1)
        .vectorize(lane)
        .unroll(part);
  stages.sum.compute_at(stages.output, block)
      .store_in(Halide::MemoryType::Register)
      .vectorize(lane)
      .unroll(z);
  stages.sum.update()
      .reorder(lane, z, stages.taps.x, stages.taps.y)
      .vectorize(lane)
      .unroll(z)
      .unroll(stages.taps.x);
}

// A thread takes a run of planes at one frequency, and loads each complex number whole.
inline void schedule_depth_product_cuda(algorithms::DepthProduct& stages, const DepthProductKnobs& knobs) {
  const std::vector<Halide::Var> args = stages.output.args();
  const Halide::Var &lane = args[0], &part = args[1], &block = args[2], &z = args[3];
  const Halide::Var thread("thread"), run("run"), warp("warp");
  stages.output.split(block, block, thread, knobs.blocks, Halide::TailStrategy::GuardWithIf)
      .split(z, run, z, knobs.run, Halide::TailStrategy::RoundUp)
      .split(run, run, warp, knobs.runs, Halide::TailStrategy::GuardWithIf)
      .reorder(part, lane, z, thread, warp, run, block)
      .vectorize(part)
      .unroll(z)
      .gpu_threads(thread, warp)
      .gpu_blocks(run, block)
      .never_partition_all();
  stages.sum.compute_at(stages.output, thread).store_in(Halide::MemoryType::Register).unroll(z);
  stages.sum.update().reorder(z, stages.taps.x, stages.taps.y).unroll(z).unroll(stages.taps.x);
  for (Halide::Func* loaded : {&stages.window, &stages.weights})
    loaded->compute_at(stages.sum, stages.taps.y)
        .store_in(Halide::MemoryType::Register)
        .vectorize(part)
        .unroll(z);
}

}  // namespace halokit::schedules
