#pragma once

#include "generators/match/window_sums.h"
#include "schedules/match/knobs.h"

namespace halokit::schedules {

// A vector holds runs that lie side by side. A strip of them is summed, and then transposed as it is stored.
inline void schedule_run_sums_cpu(algorithms::RunSums& stages, const WindowSumsKnobs& knobs,
                                  const Halide::Target& target) {
  using Halide::TailStrategy;
  const int lanes = target.natural_vector_size<double>();
  const Halide::Var v = stages.output.args()[0];
  const Halide::Var u = stages.output.args()[1];
  const Halide::Var plane = stages.output.args()[2];
  const Halide::Var start("start"), lane("lane"), vector("vector"), tile("tile"), task("task");
  const int group = 16;  // Whole cache lines, and enough sums to hide the latency of an addition.
  stages.output.tile(v, u, start, lane, knobs.strip, lanes, TailStrategy::RoundUp)
      .split(u, u, vector, group / lanes, TailStrategy::RoundUp)
      .split(u, tile, u, knobs.tile_width / group, TailStrategy::GuardWithIf)
      .reorder(start, lane, plane, vector, u, tile, v)
      .fuse(tile, v, task)
      .parallel(task)
      .vectorize(start)
      .unroll(lane)
      .never_partition_all();
  stages.sums.compute_at(stages.output, vector).reorder(u, v, plane).vectorize(u).unroll(plane).unroll(v);
  stages.sums.specialize(stages.long_runs);
  stages.core.compute_at(stages.output, u).vectorize(u).unroll(plane);
  stages.core.update().reorder(u, plane, stages.common.x).vectorize(u).unroll(plane).never_partition_all();
}

// A block has a thread for each run of its strip. They first share out the common samples among them.
inline void schedule_run_sums_cuda(algorithms::RunSums& stages, const WindowSumsKnobs& knobs) {
  using Halide::MemoryType;
  using Halide::TailStrategy;
  const Halide::Var v = stages.output.args()[0];
  const Halide::Var u = stages.output.args()[1];
  const Halide::Var start("start"), lane("lane"), part("part"), block("block");
  const Halide::RVar round("round"), turn("turn");
  stages.output.tile(v, u, start, lane, knobs.strip, knobs.tile_width, TailStrategy::RoundUp)
      .fuse(v, u, block)
      .gpu_blocks(block, stages.output.args()[2])
      .gpu_threads(start, lane)
      .never_partition_all();

  Halide::Func parts =
      stages.core.update().split(stages.common.x, round, turn, knobs.strip).rfactor(turn, part);
  Halide::Func shared = parts.in();
  shared.compute_at(stages.output, block).store_in(MemoryType::GPUShared).gpu_threads(u, part);
  parts.compute_at(shared, u).update().unroll(round, knobs.round / knobs.strip).never_partition_all();
  Halide::Func core = stages.core.in();
  core.compute_at(stages.output, block).store_in(MemoryType::GPUShared).gpu_threads(u);
  stages.core.compute_at(core, u).update().unroll(turn);
}

// For many positions, a thread sums a whole strip of runs, as a CPU's lane does, and the sums down the
// columns stay in shared memory, one column for each thread. Its rows have an odd length, so that it can be
// read either way round.
inline void schedule_window_sums_fused(algorithms::WindowSumsStages& stages, const WindowSumsKnobs& knobs) {
  using Halide::MemoryType;
  using Halide::TailStrategy;
  Halide::Func& output = stages.windows.output;
  const Halide::Var v = output.args()[0], u = output.args()[1], plane = output.args()[2];
  const Halide::Var tile_x("tile_x"), tile_y("tile_y"), lane("lane"), group("group");
  output.tile(v, u, tile_x, tile_y, v, u, knobs.tile_width, knobs.strip, TailStrategy::GuardWithIf)
      .split(v, group, lane, knobs.strip)
      .reorder(u, lane, group)
      .unroll(u)
      .gpu_threads(lane, group)
      .gpu_blocks(tile_x, tile_y, plane)
      .never_partition_all();

  Halide::Func across = stages.windows.sums.in(), &down = stages.columns.output;
  across.compute_at(output, tile_x).bound_storage(u, knobs.strip + 1).bound_storage(v, knobs.tile_width);
  across.split(v, group, v, knobs.strip, TailStrategy::RoundUp).reorder(v, u, group).unroll(v);
  across.rename(u, lane);
  down.compute_at(output, tile_x)
      .bound_storage(v, knobs.strip + 1)
      .bound_extent(u, knobs.fused)
      .split(u, group, lane, knobs.strip)
      .reorder(v, lane, group)
      .unroll(v);
  for (Halide::Func* shared : {&across, &down})
    shared->store_in(MemoryType::GPUShared).gpu_threads(lane, group).never_partition_all();

  for (const auto& [pass, level] : {std::pair(&stages.columns, Halide::LoopLevel(down, lane)),
                                    {&stages.windows, Halide::LoopLevel(across, lane)}}) {
    pass->sums.compute_at(level).store_in(MemoryType::Register).unroll(v).specialize(pass->long_runs);
    pass->core.compute_at(level).store_in(MemoryType::Register);
    pass->core.update().unroll(pass->common.x, knobs.round).never_partition_all();
  }
}

inline void schedule_powers(Halide::Func& powers, bool on_gpu) {
  const Halide::Var x = powers.args()[0], y = powers.args()[1], plane = powers.args()[2];
  const Halide::Var lane("lane"), row("row");
  powers.tile(x, y, lane, row, abi::match_unit, abi::match_unit, Halide::TailStrategy::RoundUp).unroll(plane);
  if (on_gpu) {
    powers.reorder(plane, lane, row, x, y).gpu_threads(lane, row).gpu_blocks(x, y);
  } else {
    powers.reorder(lane, plane, x, row, y).vectorize(lane).parallel(y);
  }
  powers.never_partition_all();
}

}  // namespace halokit::schedules
