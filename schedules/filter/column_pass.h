#pragma once

#include "generators/filter/column_pass.h"
#include "schedules/filter/knobs.h"
#include "schedules/filter/runs_cuda.h"

namespace halokit::schedules {

// Lanes lie side by side in a row of the source, so that loads are coalesced. The caches serve the rows that
// neighbouring runs share.

inline void schedule_column_taps_cuda(algorithms::ColumnPass& pass, algorithms::RunSum& sums,
                                      const Halide::Expr& taps) {
  const RunBlock block(pass.runs, true);
  sum_run_in_thread(sums, block.each_thread());
  specialize_reads(sums.sum.update(), pass.columns);
  block.share_table(pass.rows, pass.runs.extent() + taps);
}

inline void schedule_column_box_cuda(algorithms::ColumnPass& pass, algorithms::BoxSum& sums) {
  const RunBlock block(pass.runs, true);
  for (Halide::Func sum : {sums.suffix, sums.prefix}) {
    in_registers(sum, block.each_thread(), abi::box_chunk + 1).update().unscheduled();
  }
  for (algorithms::BoxSum::Step& step : sums.steps) {
    Halide::Stage update = step.sum.update(step.update).unroll(step.domain.x).never_partition_all();
    if (step.reads_samples) specialize_reads(update, pass.columns);
  }
  block.share_table(pass.rows, 2 * algorithms::box_head_entries);
}

}  // namespace halokit::schedules
