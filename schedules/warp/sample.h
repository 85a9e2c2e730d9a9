#pragma once

#include "generators/warp/sample.h"
#include "schedules/warp/knobs.h"

namespace halokit::schedules {

// Taking an address out of a vector is slow. So the offsets of a tile's row go to memory first, and scalar
// loads put each sample straight into its lane.
inline void schedule_sample_cpu(algorithms::SampleStages& stages, const SampleKnobs& knobs, int lanes) {
  using Halide::MemoryType;
  using Halide::TailStrategy;
  const Halide::Var &x = stages.x, &y = stages.y, &channel = stages.channel;
  const Halide::Var tile_x("tile_x"), tile_y("tile_y"), task("task");
  const bool packed = knobs.packed > 1;

  Halide::Func& output = stages.output;
  output.tile(x, y, tile_x, tile_y, x, y, knobs.tile_width, knobs.tile_height, TailStrategy::GuardWithIf)
      .reorder(x, channel, y, tile_x, tile_y)
      .fuse(tile_x, tile_y, task)
      .fuse(task, stages.slice, task)
      .parallel(task)
      .never_partition_all();
  const Halide::Var lane("lane");
  const int stored = packed ? 16 : std::min(4 * lanes, 32 / output.type().bytes());
  if (packed) {
    output.split(x, x, lane, stored, TailStrategy::GuardWithIf).reorder(lane, channel, x).unroll(channel);
  } else {
    output.split(x, x, lane, stored, TailStrategy::GuardWithIf);
  }
  output.vectorize(lane);

  const auto for_each_row = [&](Halide::Func& stage, const Halide::Var& level) -> Halide::Func& {
    return stage.compute_at(output, level)
        .store_in(MemoryType::Stack)
        .align_bounds(x, 16)
        .bound_storage(x, knobs.tile_width)
        .bound_storage(y, 1)
        .bound_storage(stages.slice, 1)
        .split(x, x, lane, lanes, TailStrategy::RoundUp)
        .vectorize(lane);
  };
  for_each_row(stages.place, y);
  for (const Halide::Expr& test : stages.kinds) stages.place.specialize(test);
  for_each_row(stages.offsets, y).reorder(lane, stages.tap, x).unroll(stages.tap).never_partition_all();
  stages.offsets.specialize(stages.is_periodic);
  if (stages.weights.defined()) for_each_row(stages.weights, y).never_partition_all();

  for_each_row(stages.value, packed ? y : channel).never_partition_all();
  if (packed) {
    stages.value.reorder(lane, channel, x).unroll(channel);
  } else {
    stages.value.bound_storage(channel, 1);
  }
  Halide::LoopLevel each_line(stages.value, x);
  if (stages.blend.defined()) {
    stages.blend.compute_at(stages.value, x).store_in(MemoryType::Register).vectorize(x).unroll(channel);
    Halide::Stage sum = stages.blend.update();
    sum.reorder(x, channel, stages.lines.x, stages.lines.y).vectorize(x).unroll(channel);
    if (knobs.taps == 2) sum.unroll(stages.lines.x).unroll(stages.lines.y);
    each_line = Halide::LoopLevel(stages.blend, stages.lines.x);
  }
  stages.window.compute_at(each_line).store_in(MemoryType::Register).unroll(x).unroll(stages.tap);
}

// A thread makes one pixel. A warp is nearly square, so that its windows share cache lines at any angle.
inline void schedule_sample_cuda(algorithms::SampleStages& stages, const SampleKnobs& knobs) {
  const Halide::Var &x = stages.x, &y = stages.y;
  const Halide::Var tile_x("tile_x"), tile_y("tile_y");
  Halide::Func& output = stages.output;
  output
      .tile(x, y, tile_x, tile_y, x, y, knobs.tile_width, knobs.tile_height,
            Halide::TailStrategy::GuardWithIf)
      .reorder(stages.channel, x, y, tile_x, tile_y)
      .gpu_threads(x, y)
      .gpu_blocks(tile_x, tile_y, stages.slice)
      .never_partition_all();

  const auto for_each_pixel = [&](Halide::Func& stage) -> Halide::Func& {
    return stage.compute_at(output, x).store_in(Halide::MemoryType::Register).never_partition_all();
  };
  for_each_pixel(stages.place);
  for (const Halide::Expr& test : stages.kinds) stages.place.specialize(test);
  for_each_pixel(stages.offsets).unroll(stages.tap).specialize(stages.is_periodic);
  if (stages.weights.defined()) for_each_pixel(stages.weights).unroll(stages.tap);
  if (!stages.blend.defined()) return;
  stages.blend.compute_at(output, stages.channel).store_in(Halide::MemoryType::Register);
  stages.blend.update().unroll(stages.lines.x).unroll(stages.lines.y);
}

}  // namespace halokit::schedules
