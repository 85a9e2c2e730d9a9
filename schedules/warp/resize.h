#pragma once

#include "generators/warp/resize.h"
#include "schedules/common/cpu_transpose.h"
#include "schedules/common/pointwise.h"
#include "schedules/common/staging.h"
#include "schedules/warp/knobs.h"

namespace halokit::schedules {

/// Gives the two taps of a linear enlargement a copy of `update` that has no loop.
inline void unroll_pairs(Halide::Stage update, const Halide::Func& sums) {
  const Halide::Expr taps = sums.function().update(0).schedule().rvars().front().extent;
  update.specialize(taps == 2).unroll(sums.rvars()[0]);
}

/// An odd number of cache lines, so that the rows of a transposed square fall into different cache sets.
inline int row_pitch(const ResizeKnobs& knobs) { return knobs.tile_width + 16; }

/// From `by_columns` to `across`, for the rows of a `band`.
inline void schedule_sums_across(algorithms::ResizeStages& stages, const Halide::LoopLevel& band,
                                 const Halide::LoopLevel& task, int band_rows, int lanes) {
  const Halide::Var &u = stages.u, &y = stages.y;
  Halide::Func& columns = stages.by_columns.copy;
  Halide::Func summed = stages.across.in();
  for (Halide::Func* transposed : {&summed, &columns})
    transposed->reorder_storage(y, u).bound_extent(y, band_rows).align_bounds(u, lanes);
  columns.compute_at(band).hoist_storage(task);
  if (band_rows == lanes) {
    // Each square is transposed back while it is in the nearest cache.
    summed.compute_at(stages.by_rows.copy, stages.item)
        .store_in(Halide::MemoryType::Stack)
        .bound_extent(u, lanes);
  } else {
    summed.compute_at(band).hoist_storage(task);
  }
  summed.reorder(y, u).vectorize(y).never_partition_all();
  stages.across.compute_at(summed, u).store_in(Halide::MemoryType::Register).bound_storage(u, 1).vectorize(y);
  unroll_pairs(stages.across.update().reorder(y, stages.across.rvars()[0]).vectorize(y), stages.across);
  schedule_transpose(stages.by_columns, y, u, lanes);
  columns.never_partition_all();
}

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
  unroll_pairs(stages.down.vectorize(u).update().reorder(u, stages.down.rvars()[0]).vectorize(u),
               stages.down);

  Halide::LoopLevel loading(output, task);
  if (knobs.across) {
    Halide::Func& rows = stages.by_rows.copy;
    rows.compute_at(output, task)
        .align_bounds(u, run)
        .align_bounds(y, band_rows)
        .bound_storage(u, row_pitch(knobs));
    schedule_transpose(stages.by_rows, u, y, lanes);
    rows.split(y, band, y, knobs.vectors, TailStrategy::RoundUp).never_partition_all();
    loading = Halide::LoopLevel(rows, band);
    schedule_sums_across(stages, loading, {output, task}, band_rows, lanes);
  }
  stages.loaded.compute_at(loading)
      .align_bounds(u, knobs.across ? lanes : run)
      .vectorize(u, lanes, TailStrategy::RoundUp)
      .never_partition(y);
  if (knobs.across) stages.loaded.hoist_storage(output, task);
  specialize_types(stages.loaded, source);
}

// A task sums down the source to a band of rows, and then resizes those.
inline void schedule_shrink_cpu(algorithms::ResizeStages& stages, const algorithms::Source& source,
                                const ResizeKnobs& knobs, int lanes) {
  using Halide::TailStrategy;
  const Halide::Var &u = stages.u, &y = stages.y;
  const Halide::Var tile_x("tile_x"), tile_y("tile_y"), task("task"), lane("lane");
  const int run = 4 * lanes, band_rows = knobs.vectors * lanes;
  Halide::Func& output = stages.output;
  output.tile(u, y, tile_x, tile_y, u, y, knobs.tile_width, band_rows, TailStrategy::GuardWithIf)
      .vectorize(u, run, TailStrategy::GuardWithIf)
      .fuse(tile_x, tile_y, task)
      .fuse(task, stages.item, task)
      .parallel(task)
      .never_partition_all();
  const Halide::LoopLevel tile(output, task);
  stages.by_rows.copy.compute_at(tile)
      .align_bounds(u, run)
      .align_bounds(y, band_rows)
      .bound_storage(u, row_pitch(knobs));
  schedule_transpose(stages.by_rows, u, y, lanes);
  stages.by_rows.copy.never_partition_all();
  schedule_sums_across(stages, tile, tile, band_rows, lanes);

  Halide::Func band = stages.down.in();
  band.compute_at(tile)
      .align_bounds(u, run)
      .split(u, u, lane, run, TailStrategy::RoundUp)
      .vectorize(lane)
      .never_partition(y);
  stages.down.compute_at(band, u).store_in(Halide::MemoryType::Register).vectorize(u);
  stages.down.update().reorder(u, stages.down.rvars()[0]).vectorize(u);
  specialize_types(band, source);
}

// A thread sums the window of one sample. Its neighbours' windows overlap it, so the cache serves most loads.
inline void schedule_resize_by_samples(algorithms::ResizeStages& stages, const algorithms::Source& source,
                                       const ResizeKnobs& knobs) {
  const Halide::Var tile_x("tile_x"), tile_y("tile_y");
  stages.output
      .tile(stages.u, stages.y, tile_x, tile_y, stages.u, stages.y, knobs.tile_width, knobs.tile_height,
            Halide::TailStrategy::GuardWithIf)
      .gpu_threads(stages.u, stages.y)
      .gpu_blocks(tile_x, tile_y, stages.item)
      .never_partition_all();
  stages.down.compute_at(stages.output, stages.u).store_in(Halide::MemoryType::Register);
  specialize_types(stages.output, source);
}

// Each warp sums down to some rows of the block's patch. Then a thread sums across it for a column of
// outputs. Either way one weight serves many sums, whose loads are in flight together.
inline void schedule_resize_by_patches(algorithms::ResizeStages& stages, const algorithms::Source& source,
                                       const ResizeKnobs& knobs, const Halide::Expr& tile_width) {
  using Halide::MemoryType;
  using Halide::TailStrategy;
  const Halide::Var &u = stages.u, &y = stages.y;
  const Halide::Var tile_x("tile_x"), tile_y("tile_y"), round("round"), lane("lane"), warp("warp");
  Halide::Func& output = stages.output;
  output.split(u, tile_x, u, tile_width, TailStrategy::GuardWithIf)
      .split(y, tile_y, y, knobs.tile_height, TailStrategy::ShiftInwards)
      .split(u, round, u, 32 * knobs.warps, TailStrategy::GuardWithIf)
      .split(u, warp, lane, 32)
      .reorder(y, round, lane, warp, tile_x, tile_y)
      .unroll(y)
      .gpu_threads(lane, warp)
      .gpu_blocks(tile_x, tile_y, stages.item)
      .never_partition_all();
  const int warp_rows = knobs.tile_height / knobs.warps, together = warp_rows % 4 == 0 ? 4 : 1;
  Halide::Func& across = stages.across;
  across.compute_at(output, round).store_in(MemoryType::Register).bound_storage(u, 1).unroll(y);
  unroll_pairs(across.update().reorder(y, across.rvars()[0]).vectorize(y, together).unroll(y), across);

  Halide::Func patch = stages.down.in();
  patch.compute_at(output, tile_x)
      .store_in(MemoryType::GPUShared)
      .bound_extent(u, knobs.patch)
      .split(y, warp, y, warp_rows)
      .split(u, u, lane, 32)
      .reorder(u, y, lane, warp)
      .unroll(u)
      .vectorize(y, together)
      .unroll(y)
      .gpu_lanes(lane)
      .gpu_threads(warp)
      .never_partition_all();
  // Four rows of a column are then one load or store. The padding keeps columns in different banks.
  if (together > 1) patch.reorder_storage(y, u).bound_storage(y, knobs.tile_height | 4);
  Halide::Func& down = stages.down;
  down.compute_at(patch, warp).store_in(MemoryType::Register);
  down.split(u, u, lane, 32).reorder(u, y, lane).unroll(u).unroll(y).gpu_lanes(lane);
  down.update()
      .split(u, u, lane, 32)
      .reorder(u, y, down.rvars()[0], lane)
      .unroll(u)
      .unroll(y)
      .gpu_lanes(lane);
  for (const Halide::Stage& copy : specialize_types(down.update(), source)) unroll_pairs(copy, down);
}

}  // namespace halokit::schedules
