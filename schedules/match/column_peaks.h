#pragma once

#include "generators/match/column_peaks.h"
#include "schedules/match/knobs.h"

namespace halokit::schedules {

inline void schedule_column_peaks(algorithms::ColumnPeakStages& stages, const ColumnPeaksKnobs& knobs,
                                  const Halide::Target& target) {
  const std::vector<Halide::Var> args = stages.peaks.args();
  const Halide::Var &x = args[0], &field = args[1], &item = args[2];
  const Halide::Var tile("tile");
  stages.peaks.split(x, tile, x, knobs.tile_width, Halide::TailStrategy::GuardWithIf)
      .reorder(field, x, tile)
      .unroll(field)
      .fuse(tile, item, tile)
      .never_partition_all();
  if (target.has_gpu_feature()) {
    stages.peaks.gpu_threads(x).gpu_blocks(tile);
    stages.best.compute_at(stages.peaks, x).store_in(Halide::MemoryType::Register);
    return;
  }
  stages.peaks.parallel(tile);
  stages.best.compute_at(stages.peaks, tile)
      .update()
      .reorder(x, stages.best.rvars()[0])
      .vectorize(x, target.natural_vector_size<float>(), Halide::TailStrategy::GuardWithIf);
}

}  // namespace halokit::schedules
