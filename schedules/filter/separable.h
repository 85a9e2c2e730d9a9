#pragma once

#include "generators/filter/separable.h"
#include "schedules/filter/cpu_filter.h"
#include "schedules/filter/cuda_filter.h"
#include "schedules/filter/knobs.h"

namespace halokit::schedules {

// Each group of rows is filtered down the columns into a buffer that stays in the cache, and from there
// across.
inline void schedule_separable_cpu(algorithms::SeparableStages& stages, const FilterKnobs& knobs,
                                   const Halide::Target& target) {
  const CpuFilter filter(knobs, target.natural_vector_size(stages.image.type()));
  filter.sum_into_output(stages, stages.across);

  Halide::Func between = stages.down.sum.in();
  const Halide::Var u = between.args()[0];
  const Halide::Var y = between.args()[1];
  between.compute_at(stages.output, y)
      .align_bounds(u, filter.width)
      .bound_storage(u, filter.pitch(between.type()))
      .never_partition_all();
  filter.tile_registers(between, Halide::TailStrategy::RoundUp);
  stages.down.sum.compute_at(between, u);
  sum_in_vectors(stages.down, filter.width, knobs.accumulators, filter.lanes);
  filter.stage_rows(stages);
}

constexpr int staged_rows_per_warp = 4;

inline int read_width(const FilterKnobs& knobs) { return round_up(knobs.tile_width + knobs.max_reach, 32); }

/// One thread for each column of accumulators in the first pass, which is the wider.
inline int warps_of(const FilterKnobs& knobs) {
  return read_width(knobs) / 32 * (knobs.tile_height / knobs.accumulators);
}

/// The tiles of the CUDA schedule, for a pass that is `along` taps high.
inline algorithms::Tiling separable_tiling(const FilterKnobs& knobs, const Halide::Expr& along) {
  return {knobs.tile_width, knobs.tile_height, read_width(knobs),
          round_up(knobs.tile_height + along - 1, staged_rows_per_warp * warps_of(knobs))};
}

// Both passes keep a column of accumulators in each thread, and meet in shared memory.
inline void schedule_separable_cuda(algorithms::SeparableStages& stages, const FilterKnobs& knobs) {
  const Block block{warps_of(knobs)};
  tile_into_blocks(stages, block);
  spread_columns(stages.output, block, knobs.accumulators, Halide::TailStrategy::Auto);
  stages.across.sum.compute_at(stages.output, block.lane);
  sum_in_thread(stages.across, 1, knobs.accumulators);

  Halide::Func between = stages.down.sum.in();
  bound_to_tile(between, read_width(knobs), knobs.tile_height)
      .compute_at(stages.output, block.u)
      .store_in(Halide::MemoryType::GPUShared);
  spread_columns(between, block, knobs.accumulators, Halide::TailStrategy::RoundUp);
  stages.down.sum.compute_at(between, block.lane);
  sum_in_thread(stages.down, 1, knobs.accumulators);
  stage_in_shared(stages, block, read_width(knobs), staged_rows_per_warp);
}

}  // namespace halokit::schedules
