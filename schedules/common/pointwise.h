#pragma once

#include <Halide.h>

#include "schedules/common/knobs.h"

namespace halokit::schedules {

/// Cuts the first two dimensions into tiles, and numbers those of all planes by `index`. Inside one, they
/// keep their names.
inline Halide::Func& number_tiles(Halide::Func& stage, int width, int height, const Halide::Var& index) {
  const Halide::Var u = stage.args()[0];
  const Halide::Var y = stage.args()[1];
  const Halide::Var outer_u("outer_u"), outer_y("outer_y");
  stage.tile(u, y, outer_u, outer_y, u, y, width, height, Halide::TailStrategy::GuardWithIf)
      .fuse(outer_u, outer_y, index);
  return stage.dimensions() == 3 ? stage.fuse(index, stage.args()[2], index) : stage;
}

/// Vectors first: a narrow image then ends its loop, instead of masking off the rest of each tile.
inline Halide::Func& tile_into_tasks(Halide::Func& stage, const BlockKnobs& knobs, int lanes) {
  const Halide::Var task("task");
  stage.vectorize(stage.args()[0], lanes, Halide::TailStrategy::GuardWithIf);
  return number_tiles(stage, knobs.tile_width / lanes, knobs.tile_height, task)
      .parallel(task)
      .never_partition_all();
}

/// One dimension of blocks, because the others end at 65535.
inline Halide::Func& tile_into_grid(Halide::Func& stage, const BlockKnobs& knobs) {
  const Halide::Var u = stage.args()[0];
  const Halide::Var y = stage.args()[1];
  const Halide::Var block("grid_block");
  return number_tiles(stage, knobs.tile_width, knobs.tile_height, block)
      .reorder(y, u)
      .unroll(y)
      .gpu_threads(u)
      .gpu_blocks(block)
      .never_partition_all();
}

/// Whichever of those two suits the target. Vectors are as long as those of float32.
inline Halide::Func& tile_pointwise(Halide::Func& stage, const BlockKnobs& knobs,
                                    const Halide::Target& target) {
  return target.has_gpu_feature() ? tile_into_grid(stage, knobs)
                                  : tile_into_tasks(stage, knobs, target.natural_vector_size<float>());
}

}  // namespace halokit::schedules
