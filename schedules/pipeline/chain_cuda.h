#pragma once

#include "generators/pipeline/chain.h"
#include "schedules/pipeline/knobs.h"

namespace halokit::schedules {

// A block holds the stages of one tile in shared memory. A thread computes a run of a stage in registers
// before it stores any of it, so that its samples share their loads. Neighbouring threads take neighbouring
// runs, which an odd pitch puts in different banks.
inline void schedule_chain_cuda(algorithms::Chain& chain, const PipelineKnobs& knobs) {
  using Halide::MemoryType;
  const Halide::Var &x = chain.x, &y = chain.y;
  const int width = knobs.tile_width, height = knobs.tile_height;
  const auto within_tile = [&](Halide::Func& stage) -> Halide::Func& {
    return stage.bound_extent(chain.tile_x, 1).bound_extent(chain.tile_y, 1).bound_extent(chain.item, 1);
  };
  const auto in_thread = [&](Halide::Func& values, const Halide::LoopLevel& level, bool along_rows,
                             const Halide::Expr& run) {
    within_tile(values)
        .compute_at(level)
        .store_in(MemoryType::Register)
        .bound_extent(along_rows ? x : y, run)
        .bound_extent(along_rows ? y : x, 1)
        .unroll(along_rows ? x : y);
  };

  Halide::Func& output = chain.output;
  Halide::LoopLevel block;
  if (chain.total.defined()) {
    const Halide::Var channel = output.args()[0];
    output.bound(channel, 0, 1).gpu_threads(channel).gpu_blocks(chain.tile_x, chain.tile_y, chain.item);
    block = Halide::LoopLevel(output, chain.tile_x);
    within_tile(chain.total)
        .compute_at(output, channel)
        .store_in(MemoryType::Register)
        .update()
        .unscheduled();
    within_tile(chain.columns)
        .compute_at(block)
        .store_in(MemoryType::GPUShared)
        .bound(x, 0, width)
        .gpu_threads(x);
    chain.columns.update().gpu_threads(x);
  } else {
    const Halide::RVar cell_thread("cell_thread");
    const auto& cell = chain.cell;
    // The pure definition is `undef` and compiles to nothing, but left on the host it would demand a host
    // buffer.
    output.gpu_single_thread();
    output.update()
        .allow_race_conditions()
        .unroll(cell.channel)
        .unroll(cell.row)
        .fuse(cell.column, cell.strip, cell_thread)
        .gpu_threads(cell_thread)
        .gpu_blocks(cell.tile_x, cell.tile_y, chain.item)
        .never_partition_all();
    block = Halide::LoopLevel(output, cell.tile_x);
    in_thread(chain.last, {output, cell_thread}, false, chain.tiling.strip);
  }

  for (algorithms::Chain::Stage& stage : chain.stages) {
    Halide::Func& held = stage.held;
    const int columns = width + 2 * stage.halo_x, rows = height + 2 * stage.halo_y;
    within_tile(held)
        .compute_at(block)
        .store_in(MemoryType::GPUShared)
        .bound(x, -stage.halo_x, columns)
        .bound(y, -stage.halo_y, rows)
        .bound_storage(x, columns | 1);
    const Halide::RVar thread("thread"), place("place"), turn("turn");
    held.update()
        .allow_race_conditions()
        .unroll(stage.runs.x)
        .fuse(stage.runs.y, stage.runs.z, thread)
        .gpu_threads(thread)
        .never_partition_all();
    in_thread(stage.values, {held, thread}, stage.along_rows, stage.runs.x.extent());

    const auto share_border = [&](int update, const Halide::Var& along, int places) {
      held.update(update)
          .allow_race_conditions()
          .fuse(held.rvars(update)[0], along, place)
          .split(place, thread, turn, (places + knobs.threads - 1) / knobs.threads,
                 Halide::TailStrategy::GuardWithIf)
          .reorder(chain.tile_x, chain.tile_y, chain.item, thread)
          .gpu_threads(thread)
          .never_partition_all();
    };
    if (stage.beside) share_border(*stage.beside, y, 2 * stage.halo_x * rows);
    if (stage.above) share_border(*stage.above, x, 2 * stage.halo_y * columns);
  }
}

}  // namespace halokit::schedules
