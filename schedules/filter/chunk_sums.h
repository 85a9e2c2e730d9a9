#pragma once

#include "generators/filter/box_sum.h"
#include "schedules/filter/columns.h"
#include "schedules/filter/knobs.h"

namespace halokit::schedules {

/// The image is at least a vector wide.
inline void schedule_chunk_sums_cpu(algorithms::ChunkSums& stages, const algorithms::Columns& columns,
                                    const Halide::Target& target) {
  Halide::Func& chunks = stages.chunks;
  const Halide::Var u = chunks.args()[0], y = chunks.args()[1], item = chunks.args()[2], task("task");
  chunks.vectorize(u, target.natural_vector_size(chunks.type()), Halide::TailStrategy::ShiftInwards)
      .fuse(y, item, task)
      .parallel(task)
      .never_partition_all();
  stages.rows.compute_at(chunks, task).store_in(Halide::MemoryType::Stack).bound_extent(y, 1);
  specialize_reads(chunks, columns);
}

inline void schedule_chunk_sums_cuda(algorithms::ChunkSums& stages, const algorithms::Columns& columns,
                                     const ChunkSumsKnobs& knobs) {
  Halide::Func& chunks = stages.chunks;
  const Halide::Var u = chunks.args()[0], y = chunks.args()[1], item = chunks.args()[2], block("block");
  // Only the first dimension of a grid can be as long as the rows are many.
  chunks.split(u, block, u, knobs.threads, Halide::TailStrategy::GuardWithIf)
      .fuse(block, y, block)
      .gpu_threads(u)
      .gpu_blocks(block, item)
      .never_partition_all();
  stages.rows.compute_at(chunks, block)
      .store_in(Halide::MemoryType::GPUShared)
      .bound_extent(y, 1)
      .gpu_threads(stages.rows.args()[0]);
  specialize_reads(chunks, columns);
}

}  // namespace halokit::schedules
