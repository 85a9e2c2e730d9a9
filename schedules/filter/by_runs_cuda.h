#pragma once

#include "generators/filter/by_runs.h"
#include "schedules/filter/knobs.h"
#include "schedules/filter/runs_cuda.h"

namespace halokit::schedules {

inline algorithms::RunTile run_tile(const FilterKnobs& knobs, const Halide::Expr& channels) {
  if (knobs.tile_width % abi::tile_runs != 0 ||
      knobs.tile_width + knobs.max_reach > abi::tile_runs * knobs.tile_height)
    throw std::invalid_argument(
        "the tile must be whole runs, and have a thread for each column that it reads");
  return {knobs.tile_width / abi::tile_runs, knobs.tile_height, channels};
}

/// Makes a thread fetch the entries of `table` that the window of a band needs four at a time.
inline void fetch_in_fours(Halide::Func& table, const algorithms::RunSum& run) {
  Halide::Func fetched = table.in();
  const Halide::Var entry = fetched.args()[0];
  fetched.compute_at(run.sum, run.taps.y)
      .store_in(Halide::MemoryType::Register)
      .bound_extent(entry, round_up(run.length + run.band - 1, 4))
      .bound_extent(fetched.args()[1], 1)
      .vectorize(entry, 4)
      .unroll(entry);
}

// A thread takes a column on the way down, so that loads are coalesced, and a part of a row on the way
// across. In both directions a sample is loaded once for a whole band of taps.
inline void schedule_by_runs_cuda(algorithms::ByRuns& stages, const Halide::Expr& rows_read) {
  const RunBlock block(stages.runs, false);
  sum_run_in_thread(stages.across, block.each_thread());

  const Halide::RDom& r = stages.summed;
  block.in_shared(stages.between, stages.read_width());
  stages.between.update().reorder(r.y, r.x).unroll(r.y).gpu_threads(r.x).never_partition_all();
  const Halide::LoopLevel each_column(stages.between, r.x);
  stages.column.compute_at(each_column).store_in(Halide::MemoryType::Register);
  bound_extents(stages.column, {});
  sum_run_in_thread(stages.down, each_column);
  specialize_reads(stages.down.window, stages.columns);
  block.share_table(stages.rows, round_up(rows_read, 4));
  fetch_in_fours(stages.rows, stages.down);
}

}  // namespace halokit::schedules
