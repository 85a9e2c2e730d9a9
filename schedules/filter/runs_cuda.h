#pragma once

#include "generators/filter/runs.h"
#include "schedules/filter/columns.h"

namespace halokit::schedules {

/// Fixes the extents of a stage that is computed within one block or one thread; those not given are 1.
inline Halide::Func& bound_extents(Halide::Func& stage, const std::vector<Halide::Expr>& extents) {
  const std::vector<Halide::Var> args = stage.args();
  for (std::size_t axis = 0; axis < args.size(); ++axis) {
    if (axis < extents.size()) {
      stage.bound(args[axis], 0, extents[axis]);
    } else {
      stage.bound_extent(args[axis], 1);
    }
  }
  return stage;
}

/// Keeps the first dimension of a stage in a thread's registers.
inline Halide::Func& in_registers(Halide::Func& stage, const Halide::LoopLevel& level, int extent) {
  return bound_extents(stage, {extent})
      .compute_at(level)
      .store_in(Halide::MemoryType::Register)
      .unroll(stage.args()[0]);
}

/// A thread loads the whole window of a band, so that its loads are in flight together.
inline void sum_run_in_thread(algorithms::RunSum& run, const Halide::LoopLevel& thread) {
  const Halide::Var i = run.sum.args()[0];
  const Halide::LoopLevel band(run.sum, run.taps.y);
  in_registers(run.sum, thread, run.length)
      .update()
      .reorder(i, run.taps.x, run.taps.y)
      .unroll(i)
      .unroll(run.taps.x)
      .never_partition_all();
  in_registers(run.window, band, run.length + run.band - 1);
  bound_extents(run.weights, {round_up(run.band, 4)}).compute_at(band).store_in(Halide::MemoryType::Register);
  if (run.weights.type().bits() == 32) run.weights.vectorize(i, 4);
  run.weights.unroll(i);
}

/// A block has a thread for each run of its tile. Their results meet in shared memory, from where they are
/// stored with lanes side by side along the runs.
struct RunBlock {
  algorithms::RunTile& runs;
  Halide::Var along{"block_along"}, across{"block_across"};
  Halide::RVar thread{"run_thread"};
  Halide::LoopLevel level;  ///< Of the block.

  /// With `across_first`, blocks that run together lie side by side across the runs.
  RunBlock(algorithms::RunTile& tile, bool across_first) : runs(tile) {
    Halide::Func& output = runs.output;
    const Halide::Var j = output.args()[0], lane = output.args()[1];
    const Halide::Var inner = across_first ? across : along, outer = across_first ? along : across;
    const Halide::Var thread_j("thread_j"), warp("warp"), store_thread("store_thread");
    // A thread's stores in a row have constant offsets.
    output.tile(j, lane, along, across, j, lane, runs.extent(), runs.lanes, Halide::TailStrategy::GuardWithIf)
        .tile(j, lane, thread_j, warp, 32, threads() / 32, Halide::TailStrategy::GuardWithIf)
        .reorder(j, lane, thread_j, warp, inner, outer)
        .fuse(thread_j, warp, store_thread)
        .unroll(j)
        .unroll(lane)
        .gpu_threads(store_thread)
        .gpu_blocks(inner, outer, runs.item)
        .never_partition_all();
    level = Halide::LoopLevel(output, inner);
    in_shared(runs.tile, runs.extent());
    runs.tile.update()
        .allow_race_conditions()
        .fuse(runs.places.y, runs.places.z, thread)
        .unroll(runs.places.x)
        .gpu_threads(thread)
        .never_partition_all();
  }

  [[nodiscard]] Halide::LoopLevel each_thread() const { return {runs.tile, thread}; }
  [[nodiscard]] int threads() const { return abi::tile_runs * runs.lanes; }

  /// For a stage of (along, lane, ...). The pitch puts the lanes of a warp in different banks.
  void in_shared(Halide::Func& stage, int extent) const {
    const int per_word = std::max(4 / stage.type().bytes(), 1);
    const int words = round_up(extent, 32 * per_word) / per_word + 32 / runs.lanes;
    bound_extents(stage, {extent, runs.lanes})
        .compute_at(level)
        .store_in(Halide::MemoryType::GPUShared)
        .bound_storage(stage.args()[0], words * per_word);
  }

  /// For a table of that many entries, such as the rows that the block reads.
  void share_table(Halide::Func& table, const Halide::Expr& entries) const {
    const Halide::Var entry = table.args()[0], round("round");
    bound_extents(table, {entries})
        .compute_at(level)
        .store_in(Halide::MemoryType::GPUShared)
        .split(entry, round, entry, threads(), Halide::TailStrategy::GuardWithIf)
        .reorder(round, entry)
        .gpu_threads(entry)
        .never_partition_all();
  }
};

}  // namespace halokit::schedules
