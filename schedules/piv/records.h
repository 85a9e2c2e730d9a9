#pragma once

#include "schedules/common/pointwise.h"

namespace halokit::schedules {

/// For a stage (x, y, field, pair) whose fields share their work. On a CPU its width is a multiple of the
/// lanes.
inline void schedule_records(Halide::Func& stage, int fields, const BlockKnobs& knobs,
                             const Halide::Target& target, bool in_vectors = true) {
  using Halide::TailStrategy;
  const std::vector<Halide::Var> args = stage.args();
  const Halide::Var &x = args[0], &y = args[1], &field = args[2], &pair = args[3];
  const Halide::Var outer_x("outer_x"), outer_y("outer_y");
  stage.bound(field, 0, fields).reorder(field, x, y).unroll(field).never_partition_all();
  if (target.has_gpu_feature()) {
    stage
        .gpu_tile(x, y, outer_x, outer_y, x, y, knobs.tile_width, knobs.tile_height,
                  TailStrategy::GuardWithIf)
        .gpu_blocks(pair);
    return;
  }
  if (in_vectors) stage.vectorize(x, target.natural_vector_size<float>(), TailStrategy::RoundUp);
  stage.split(y, outer_y, y, knobs.tile_height, TailStrategy::GuardWithIf)
      .fuse(outer_y, pair, outer_y)
      .parallel(outer_y);
}

/// For `shared`, which is (x, y, pair) and gives `stage` its fields.
inline void schedule_within_record(Halide::Func& shared, const Halide::Func& stage,
                                   const Halide::Target& target) {
  shared.compute_at(stage, stage.args()[0]).never_partition_all();
  if (!target.has_gpu_feature()) shared.vectorize(shared.args()[0]);
}

}  // namespace halokit::schedules
