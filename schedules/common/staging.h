#pragma once

#include "algorithms/extend.h"

namespace halokit::schedules {

/// Gives each sample type its own copy of a stage that reads `source`, and returns the copies.
/// A copy inherits the schedule so far, so call this last.
inline std::vector<Halide::Stage> specialize_types(Halide::Stage stage, const algorithms::Source& source) {
  std::vector<Halide::Stage> copies;
  for (std::size_t i = 0; i + 1 < source.alternatives.size(); ++i) {
    copies.push_back(stage.specialize(source.alternatives[i].chosen));
  }
  copies.push_back(stage);
  return copies;
}

/// Vectorises a CPU stage that reads `source`, with plain loads for rows whose samples are adjacent.
inline void vectorize_reads(Halide::Func reader, const algorithms::Source& source, int lanes,
                            Halide::TailStrategy tail) {
  reader.vectorize(reader.args()[0], lanes, tail);
  for (Halide::Stage copy : specialize_types(reader, source)) copy.specialize(source.unit_stride);
}

/// The threads of a CUDA block: 32 lanes by `warps`.
struct Block {
  Halide::Var lane{"lane"};
  Halide::Var warp{"warp"};
  Halide::LoopLevel level;
  int warps = 1;
};

/// Works out the border once for each row and column of a block's tile, in shared memory.
inline void tabulate_border(algorithms::Extension& extension, const Block& block) {
  const Halide::Var round("round");
  const Halide::Var thread("thread");
  for (Halide::Func table : {extension.folded_column, extension.folded_row}) {
    table.compute_at(block.level)
        .store_in(Halide::MemoryType::GPUShared)
        .split(table.args()[0], round, thread, 32 * block.warps, Halide::TailStrategy::GuardWithIf)
        .split(thread, block.warp, block.lane, 32)
        .reorder(round, block.lane, block.warp)
        .gpu_threads(block.lane, block.warp)
        .never_partition_all();
  }
}

/// Copies a block's part of the extended image to shared memory, `columns` (a multiple of 32) by `rows` a
/// warp at a time. That much is unrolled, so that all of a thread's loads are in flight at once. The caller
/// makes the extents multiples of it: past the extent that Halide infers, the tables of the border hold
/// nothing.
inline void stage_in_shared(algorithms::Extension& extension, const Block& block, int columns, int rows) {
  using Halide::TailStrategy;
  Halide::Func& staged = extension.image;
  const Halide::Var u = staged.args()[0];
  const Halide::Var y = staged.args()[1];
  const Halide::Var round_u("round_u"), round_y("round_y");
  staged.compute_at(block.level)
      .store_in(Halide::MemoryType::GPUShared)
      .tile(u, y, round_u, round_y, u, y, columns, rows * block.warps, TailStrategy::RoundUp)
      .split(u, u, block.lane, 32)
      .split(y, block.warp, y, rows)
      .reorder(y, u, round_u, round_y, block.lane, block.warp)
      .unroll(u)
      .unroll(y)
      .gpu_threads(block.lane, block.warp)
      .never_partition_all();
  extension.source_row.compute_at(staged, round_y).store_in(Halide::MemoryType::Register).unroll(y);
  extension.source_column.compute_at(staged, u).store_in(Halide::MemoryType::Register);
  specialize_types(staged, extension.source);
  tabulate_border(extension, block);
}

}  // namespace halokit::schedules
