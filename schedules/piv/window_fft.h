#pragma once

#include "generators/piv/window_fft.h"
#include "schedules/common/cpu_transform.h"
#include "schedules/piv/knobs.h"

namespace halokit::schedules {

// On one thread: the caller shares out the windows.
inline void schedule_window_fft_cpu(algorithms::WindowFftStages& stages, const WindowFftKnobs& knobs,
                                    int lanes) {
  const std::vector<Halide::Var> vars = stages.loaded.args();
  const Halide::Var &x = vars[0], &y = vars[1], &part = vars[2], &w = vars[3];
  stages.output.bound(x, 0, knobs.side)
      .bound(y, 0, knobs.side)
      .vectorize(x, lanes)
      .unroll(x)
      .never_partition_all();

  for (Halide::Func* whole : {&stages.loaded, &stages.restored.copy}) {
    whole->compute_at(stages.output, w)
        .store_in(Halide::MemoryType::Stack)
        .bound(x, 0, knobs.side)
        .bound(y, 0, knobs.side)
        .bound(part, 0, 2)
        .reorder_storage(x, part, y)
        .bound_storage(x, knobs.side + lanes);
  }
  stages.loaded.vectorize(x, lanes).unroll(x).unroll(part);
  schedule_transform(stages.rows, stages.restored, stages.passes, knobs.side, std::min(knobs.side, 32),
                     lanes);
}

// A block keeps one tile in shared memory. Each thread transforms a whole column, and then a whole row, in
// its registers; an odd pitch puts neighbouring rows in different banks.
inline void schedule_window_fft_cuda(algorithms::WindowFftStages& stages, const WindowFftKnobs& knobs) {
  const std::vector<Halide::Var> vars = stages.loaded.args();
  const Halide::Var &x = vars[0], &y = vars[1], &part = vars[2], &w = vars[3];
  stages.output.bound(x, 0, knobs.side)
      .bound(y, 0, knobs.side)
      .reorder(y, x)
      .unroll(y)
      .gpu_threads(x)
      .gpu_blocks(w)
      .never_partition_all();
  stages.loaded.compute_at(stages.output, w)
      .store_in(Halide::MemoryType::GPUShared)
      .bound(x, 0, knobs.side)
      .bound(y, 0, knobs.side)
      .bound(part, 0, 2)
      .bound_extent(w, 1)
      .bound_storage(x, knobs.side + 1)
      .reorder(y, part, w, x)
      .unroll(y)
      .unroll(part)
      .gpu_threads(x);
  for (const algorithms::TilePass& pass : stages.passes)
    stages.loaded.update(pass.update)
        .allow_race_conditions()
        .reorder(pass.group, w, pass.beside)
        .gpu_threads(pass.beside)
        .never_partition_all();
}

}  // namespace halokit::schedules
