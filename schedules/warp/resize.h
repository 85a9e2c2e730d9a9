#pragma once

#include "generators/warp/resize.h"
#include "schedules/common/cpu_transpose.h"
#include "schedules/common/pointwise.h"
#include "schedules/common/staging.h"
#include "schedules/warp/knobs.h"

namespace halokit::schedules {

// A task resizes the rows that its tile needs, a band at a time, and then sums down them.
inline void schedule_resize_cpu(algorithms::ResizeStages& stages, const algorithms::Source& source,
                                const ResizeKnobs& knobs, const Halide::Expr& tile_height, int lanes) {
  using Halide::TailStrategy;
  const Halide::Var &u = stages.u, &y = stages.y;
  const Halide::Var tile_x("tile_x"), tile_y("tile_y"), task("task"), lane("lane"), band("band");
  const int run = 4 * lanes, band_rows = knobs.vectors * lanes;
  Halide::Func& output = stages.output;
  output.tile(u, y, tile_x, tile_y, u, y, knobs.tile_width, tile_height, TailStrategy::GuardWithIf)
      .split(u, u, lane, run, TailStrategy::GuardWithIf)
      .vectorize(lane)
      .fuse(tile_x, tile_y, task)
      .fuse(task, stages.item, task)
      .parallel(task)
      .never_partition_all();
  stages.down.compute_at(output, u)
      .store_in(Halide::MemoryType::Register)
      .align_bounds(u, run)
      .bound_extent(u, run);
  stages.down.vectorize(u).update().reorder(u, stages.down.rvars()[0], stages.down.rvars()[1]).vectorize(u);

  Halide::LoopLevel loading(output, task);
  if (knobs.across) {
    Halide::Func &rows = stages.by_rows.copy, &columns = stages.by_columns.copy;
    stages.column.compute_root();
    rows.compute_at(output, task)
        .align_bounds(u, run)
        .align_bounds(y, band_rows)
        .bound_storage(u, knobs.tile_width);
    schedule_transpose(stages.by_rows, u, y, lanes);
    rows.split(y, band, y, knobs.vectors, TailStrategy::RoundUp).never_partition_all();
    loading = Halide::LoopLevel(rows, band);
    for (Halide::Func* transposed : {&stages.across, &columns}) {
      transposed->compute_at(loading)
          .hoist_storage(output, task)
          .reorder_storage(y, u)
          .bound_extent(y, band_rows)
          .align_bounds(u, lanes);
    }
    stages.across.reorder(y, u).vectorize(y);
    stages.across.update().reorder(y, stages.across.rvars()[0], u).vectorize(y).never_partition_all();
    schedule_transpose(stages.by_columns, y, u, lanes);
    columns.never_partition_all();
  }
  stages.loaded.compute_at(loading)
      .align_bounds(u, run)
      .vectorize(u, lanes, TailStrategy::RoundUp)
      .never_partition(y);
  if (knobs.across) stages.loaded.hoist_storage(output, task);
  specialize_types(stages.loaded, source);
}

// A thread sums the window of one sample. Its neighbours' windows overlap it, so the cache serves most loads.
inline void schedule_resize_cuda(algorithms::ResizeStages& stages, const algorithms::Source& source,
                                 const ResizeKnobs& knobs) {
  const Halide::Var tile_x("tile_x"), tile_y("tile_y");
  stages.output
      .tile(stages.u, stages.y, tile_x, tile_y, stages.u, stages.y, knobs.tile_width, knobs.tile_height,
            Halide::TailStrategy::GuardWithIf)
      .gpu_threads(stages.u, stages.y)
      .gpu_blocks(tile_x, tile_y, stages.item)
      .never_partition_all();
  stages.down.compute_at(stages.output, stages.u).store_in(Halide::MemoryType::Register);
  if (knobs.across) stages.column.compute_at(stages.output, stages.u).store_in(Halide::MemoryType::Register);
  specialize_types(stages.output, source);
}

}  // namespace halokit::schedules
