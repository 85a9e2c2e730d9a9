#pragma once

#include "generators/stencil/stencil.h"
#include "schedules/stencil/knobs.h"

namespace halokit::schedules {

using Halide::TailStrategy;
using Halide::Var;

// A task walks down its tile with all steps in a wavefront. Each step keeps a strip of rows, which
// share their loads, and the two above it.
/// `tile_rows` is the height of a task: a multiple of the strip, and no more than the image's.
inline void schedule_stencil_cpu(algorithms::StencilStages& stages, const StencilKnobs& knobs,
                                 const Halide::Expr& tile_rows, const Halide::Target& target) {
  Halide::Func& output = stages.output;
  const int lanes = target.natural_vector_size(output.type());
  const Var x = output.args()[0];
  const Var y = output.args()[1];
  const Var tile_x("tile_x"), tile_y("tile_y"), task("task"), row("row"), lane("lane");

  const Halide::Expr width = output.output_buffer().width();
  const Halide::Expr tiles = max((width + knobs.tile_width - 1) / knobs.tile_width, 1);
  const Halide::Expr tile_width =
      clamp(round_up((width + tiles - 1) / tiles, lanes), lanes, knobs.tile_width);
  // The last tile is shifted, because a guard would keep Halide from filling the wavefront row by row.
  output.split(x, tile_x, x, tile_width, TailStrategy::GuardWithIf)
      .split(y, tile_y, y, max(tile_rows / knobs.strip, 1) * knobs.strip, TailStrategy::ShiftInwards)
      .split(y, y, row, knobs.strip)
      .split(x, x, lane, lanes, TailStrategy::GuardWithIf)
      .reorder(lane, row, x, y, tile_x, tile_y)
      .vectorize(lane)
      .unroll(row)
      .fuse(tile_x, tile_y, task)
      .fuse(task, output.args()[2], task)
      .parallel(task)
      .never_partition(task, y);

  // Shifting the last vector inwards keeps out stale memory, which may hold slow denormals.
  const auto slide = [&](Halide::Func stage, int rows) {
    stage.store_at(output, task)
        .compute_at(output, y)
        .fold_storage(y, rows)
        .align_storage(x, lanes)
        .split(x, x, lane, lanes, TailStrategy::ShiftInwards)
        .vectorize(lane)
        .never_partition(y);
    return stage;
  };
  slide(stages.source, knobs.depth + knobs.strip - 1);
  slide(stages.states.front(), knobs.strip + 2);
  for (int step = 1; step < knobs.depth; ++step) {
    slide(stages.states[step], knobs.strip + 2)
        .split(y, y, row, knobs.strip, TailStrategy::GuardWithIf)
        .always_partition(y)
        .reorder(lane, row, x, y)
        .unroll(row);
  }
}

}  // namespace halokit::schedules
