#pragma once

#include "generators/warp/sample.h"
#include "schedules/warp/knobs.h"

namespace halokit::schedules {

// Taking an address out of a vector is slow. So those of a run go to memory first, and scalar loads put each
// sample straight into its lane. Halide skips the stages of a way that a run does not take.
// A turned image wants narrow tiles, and maps want long rows, which the processor prefetches.
inline void schedule_sample_cpu(algorithms::SampleStages& stages, const SampleKnobs& knobs,
                                const Halide::Expr& has_maps, int lanes) {
  using Halide::MemoryType;
  using Halide::TailStrategy;
  const Halide::Var &x = stages.x, &run = stages.run, &y = stages.y, &channel = stages.channel;
  const Halide::Var tile_x("tile_x"), tile_y("tile_y"), task("task"), group("group"), lane("lane");
  const bool packed = knobs.channels > 1;

  Halide::Func& output = stages.output;
  output.split(x, run, x, knobs.run, TailStrategy::GuardWithIf)
      .tile(run, y, tile_x, tile_y, run, y,
            select(has_maps, knobs.map_tile_width / knobs.run, knobs.tile_width / knobs.run),
            knobs.tile_height, TailStrategy::GuardWithIf)
      .split(run, group, run, knobs.runs, TailStrategy::GuardWithIf)
      .reorder(x, channel, run, group, y, tile_x, tile_y)
      .fuse(tile_x, tile_y, task)
      .fuse(task, stages.slice, task)
      .parallel(task)
      .vectorize(x)
      .never_partition_all();
  if (packed) {
    output.unroll(channel);
  } else {
    output.specialize(output.output_buffer().dim(0).stride() == 1);
  }

  const auto on_stack = [&](Halide::Func& stage, const Halide::Var& level) -> Halide::Func& {
    stage.compute_at(output, level)
        .store_in(MemoryType::Stack)
        .bound_extent(y, 1)
        .bound_extent(stages.slice, 1);
    return level.same_as(group) ? stage.bound_storage(run, knobs.runs) : stage.bound_extent(run, 1);
  };
  const auto for_each_run = [&](Halide::Func& stage, const Halide::Var& level) -> Halide::Func& {
    return on_stack(stage, level).bound(x, 0, knobs.run).split(x, x, lane, lanes).vectorize(lane);
  };
  // A test can skip stages only if it is computed in a loop outside theirs.
  for_each_run(stages.place, group);
  for (const Halide::Expr& test : stages.kinds) stages.place.specialize(test).unroll(x);
  for_each_run(stages.start, group).update().vectorize(stages.start.rvars()[0], lanes);
  for (Halide::Func* test : {&stages.strays, &stages.coverage})
    on_stack(*test, group).update().atomic().vectorize(test->rvars()[0]);
  for_each_run(stages.offsets, run)
      .reorder(lane, stages.tap, x)
      .unroll(stages.tap)
      .specialize(stages.is_periodic);

  for_each_run(stages.chosen, packed ? run : channel).unroll(x).unroll(channel);
  for (algorithms::WindowSum* way : {&stages.whole, &stages.folded}) {
    if (way->weights.defined()) for_each_run(way->weights, run);
    for_each_run(way->value, packed ? run : channel);
    if (packed) {
      way->value.reorder(lane, channel, x).unroll(channel);
    } else {
      way->value.bound_extent(channel, 1);
    }
    Halide::LoopLevel each_line(way->value, x);
    if (way->sum.defined()) {
      way->sum.compute_at(way->value, x).store_in(MemoryType::Register).vectorize(x).unroll(channel);
      Halide::Stage sum = way->sum.update();
      sum.reorder(x, channel, way->lines.x, way->lines.y).vectorize(x).unroll(channel);
      if (knobs.taps == 2) sum.unroll(way->lines.x).unroll(way->lines.y);
      if (knobs.is_bilinear()) {
        way->window.unroll(stages.row);
      } else {
        each_line = Halide::LoopLevel(way->sum, way->lines.x);
      }
    }
    way->window.compute_at(each_line)
        .store_in(MemoryType::Register)
        .unroll(x)
        .unroll(stages.tap)
        .unroll(channel);
  }
}

// A thread finds the places of a strip of pixels, with the loads of their maps in flight together, and then
// takes the way that each needs. A turned image wants a nearly square warp, whose windows share cache lines.
inline void schedule_sample_cuda(algorithms::SampleStages& stages, const SampleKnobs& knobs,
                                 Halide::ImageParam polynomials) {
  const Halide::Var &x = stages.x, &y = stages.y, &channel = stages.channel;
  const Halide::Var tile_x("tile_x"), tile_y("tile_y"), strip("strip"), row("row");
  Halide::Func& output = stages.output;
  output
      .tile(x, y, tile_x, tile_y, x, y, knobs.tile_width, knobs.tile_height,
            Halide::TailStrategy::GuardWithIf)
      .split(y, strip, row, knobs.strip)
      .unroll(row)
      .never_partition_all();
  // An inner loop over channels would have the work of both ways moved ahead of it.
  if (knobs.channels > 1) {
    output.reorder(channel, row, x, strip, tile_x, tile_y).unroll(channel);
  } else {
    output.reorder(row, channel, x, strip, tile_x, tile_y);
  }
  output.gpu_threads(x, strip).gpu_blocks(tile_x, tile_y, stages.slice);

  const auto in_registers = [&](Halide::Func stage, const Halide::Var& level) {
    return stage.compute_at(output, level).store_in(Halide::MemoryType::Register).never_partition_all();
  };
  in_registers(stages.place, x).bound_extent(y, knobs.strip).unroll(y);
  for (const Halide::Expr& test : stages.kinds) stages.place.specialize(test);
  // The largest windows would spill, so they keep a loop over planes. That could not index registers.
  const bool unrolls_planes = knobs.rank == 2 || knobs.taps < 6;
  if (unrolls_planes) in_registers(stages.offsets, row).unroll(stages.tap).specialize(stages.is_periodic);
  if (unrolls_planes && knobs.taps > 2)
    in_registers(polynomials.in(), x).unroll(Halide::_0).unroll(Halide::_1);
  for (algorithms::WindowSum* way : {&stages.whole, &stages.folded}) {
    if (unrolls_planes && way->weights.defined()) in_registers(way->weights, row).unroll(stages.tap);
    in_registers(way->value, row).bound_extent(channel, knobs.channels).unroll(channel);
    if (!way->sum.defined()) {
      in_registers(way->window, row).bound_extent(channel, knobs.channels).unroll(channel);
      continue;
    }
    in_registers(way->sum, row).bound_extent(channel, knobs.channels).unroll(channel);
    way->sum.update().reorder(channel, way->lines.x, way->lines.y).unroll(channel).unroll(way->lines.x);
    if (unrolls_planes) way->sum.update().unroll(way->lines.y);
  }
}

}  // namespace halokit::schedules
