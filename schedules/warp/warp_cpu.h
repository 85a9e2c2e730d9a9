#pragma once

#include "schedules/common/prefetch.h"
#include "schedules/common/skipping.h"
#include "schedules/warp/knobs.h"
#include "schedules/warp/warp.h"

namespace halokit::schedules {

using Halide::MemoryType;
using Halide::TailStrategy;
using Halide::Var;

inline void copy_patch(algorithms::WarpStages& stages, const WarpKnobs& knobs,
                       const Halide::ImageParam& image) {
  const Halide::RVar chunk("chunk"), lane("lane");
  const Halide::Expr stride = image.dim(0).stride();
  const auto if_adjacent = [&](Halide::Stage stage) {
    return knobs.channels > 1 ? stage : stage.specialize(stride == 1);
  };
  for (const int i : {0, 1})
    stages.patch.update(i).split(stages.fillings[i].x, chunk, lane, knobs.copy_columns);
  if_adjacent(stages.patch.update(0)).vectorize(lane);
  stages.patch.update(1).vectorize(lane);
  if_adjacent(stages.patch.update(2)).vectorize(stages.fillings[2].x);
}

// Vector gathers are slow, and so is taking addresses out of a vector. So the addresses of a strip go to
// memory first, and scalar loads put each word of a window straight into its lane.
inline void schedule_warp_cpu(algorithms::WarpStages& stages, const WarpKnobs& knobs,
                              const Halide::ImageParam& image, const Halide::Pipeline& pipeline,
                              const Halide::Target& target) {
  const Var &x = stages.x, &y = stages.y;
  const Var tile_x("tile_x"), tile_y("tile_y"), task("task"), strip("strip"), whole("whole");
  const int lanes = target.natural_vector_size<float>();
  const bool whole_pixels = knobs.channels > 1;
  const int pixels = knobs.pixels_together(lanes);
  const int step = pixels * (whole_pixels ? algorithms::pixel_lanes : 1);

  Halide::Func& output = stages.output;
  output
      .tile(x, y, tile_x, tile_y, x, y, knobs.tile_width * knobs.channels, knobs.tile_height,
            TailStrategy::GuardWithIf)
      .split(y, strip, y, knobs.strip)
      .reorder(x, y, strip, stages.channel, tile_x, tile_y)
      .fuse(tile_x, tile_y, task)
      .fuse(task, stages.item, task)
      .parallel(task)
      .vectorize(x, pixels * knobs.channels)
      .never_partition_all();

  const auto by_strips = [&](Halide::Func& stage) -> Halide::Func& {
    return stage.compute_at(output, strip)
        .store_in(MemoryType::Stack)
        .bound_storage(x, knobs.tile_width)
        .bound_storage(y, knobs.strip)
        .split(x, whole, x, knobs.tile_width, TailStrategy::RoundUp)
        .never_partition_all();
  };
  by_strips(stages.first_tap).vectorize(x, lanes);
  // Stores that miss the cache then wait while the next vectors are blended.
  stages.value.compute_at(output, x).store_in(MemoryType::Register).bound_extent(x, step).vectorize(x, step);
  stages.window.reorder_storage(x, stages.word, stages.tap_y, y, stages.channel, stages.item);
  if (!stages.patch.defined()) {
    by_strips(stages.window).reorder(stages.word, stages.tap_y, x).unroll(stages.word).unroll(stages.tap_y);
    return;
  }

  stages.first_tap.unroll(x);
  const Halide::LoopLevel blending(stages.value, x);
  stages.value.update().vectorize(x, step, TailStrategy::RoundUp);
  stages.window.compute_at(blending)
      .store_in(MemoryType::Register)
      .bound_extent(x, step)
      .unroll(stages.word)
      .unroll(stages.tap_y);
  if (whole_pixels) stages.window.vectorize(x, algorithms::pixel_lanes);
  stages.window.unroll(x);
  if (stages.weights.defined()) {
    by_strips(stages.weights).vectorize(x, lanes);
    const int words = knobs.taps * algorithms::pixel_lanes;
    const auto in_registers = [&](Halide::Func& stage) -> Halide::Func& {
      return stage.compute_at(blending)
          .store_in(MemoryType::Register)
          .bound(stages.word, 0, words)
          .bound_extent(x, pixels)
          .vectorize(stages.word);
    };
    in_registers(stages.columns);
    if (lanes > words) {
      // The rows of several windows are joined while they are narrow, and then blended as one vector.
      in_registers(stages.rows).unroll(x).unroll(stages.tap_y);
      stages.columns.vectorize(x, lanes / words);
    }
    stages.columns.unroll(x);
  }
  stages.along_row.compute_root().bound(x, 0, knobs.tile_width).vectorize(x, 4);
  for (Halide::Func* of_tile : {&stages.corner, &stages.is_skipped}) {
    of_tile->compute_at(output, task);
    for (const Var& axis : of_tile->args()) of_tile->bound_extent(axis, 1);
  }
  place_patch(stages, {output, stages.channel});
  copy_patch(stages, knobs, image);
  for (const Halide::Parameter& buffer : {image.parameter(), output_of(pipeline)})
    prefetch_ahead(pipeline, {buffer, 4});
  skip_stages_if(pipeline, stages.is_skipped,
                 {stages.first_tap, stages.weights, stages.rows, stages.columns, stages.window});
  // Halide cannot see that whole vectors of such pixels stay within their lanes.
  if (knobs.channels == 3 && knobs.tile_width % pixels == 0) trust_bounds(pipeline);
}

}  // namespace halokit::schedules
