#pragma once

#include "generators/filter/fused_fft.h"
#include "schedules/common/staging.h"
#include "schedules/filter/knobs.h"

namespace halokit::schedules {

// A block keeps one tile in shared memory. Neighbouring threads take neighbouring columns, or rows, which an
// odd pitch puts in different banks.
inline void schedule_fused_fft_cuda(algorithms::FusedFftStages& stages,
                                    const algorithms::Extension& extension, const FusedFftKnobs& knobs) {
  Halide::Func& tile = stages.loaded;
  const Halide::Var x = tile.args()[0], y = tile.args()[1], part = tile.args()[2];
  const Halide::Var tile_u = tile.args()[3], tile_y = tile.args()[4], item = tile.args()[5];
  const algorithms::Cells& cells = stages.cells;
  const int threads = knobs.together;
  const int rows_at_once = threads / knobs.columns;
  if (rows_at_once < 1) throw std::invalid_argument("knob together must be at least a tile's width");

  const Halide::RVar cell_thread("cell_thread"), cell_round("cell_round"), cell_row("cell_row");
  // The pure definition is `undef` and compiles to nothing, but left on the host it would demand a host
  // buffer.
  stages.output.gpu_single_thread();
  Halide::Stage store = stages.output.update();
  store.allow_race_conditions()
      .split(cells.y, cell_row, cell_round, knobs.rows / rows_at_once)
      .fuse(cells.x, cell_row, cell_thread)
      .unroll(cells.part)
      .gpu_threads(cell_thread)
      // Items may be the channels of an image. Blocks that run together then share the cache lines.
      .reorder(item, cells.tile_u, cells.tile_y)
      .gpu_blocks(item, cells.tile_u, cells.tile_y)
      .never_partition_all();

  if (knobs.deconvolves) {
    // Under the guard of its store, each load would wait for the one before.
    const Halide::RVar group("group");
    store.split(cell_round, group, cell_round, std::min(8, knobs.rows / rows_at_once)).unroll(cell_round);
    stages.operands.compute_at(stages.output, group)
        .store_in(Halide::MemoryType::Register)
        .unroll(y)
        .unroll(part);
  } else {
    // With an item's offset in every address, a single image would take a twentieth longer.
    if (!knobs.signal)
      store.specialize(stages.output.output_buffer().dim(2).extent() == 1).unroll(cell_round);
    // Fully unrolled, those addresses would spill from few registers.
    if (knobs.registers <= 64) {
      store.unroll(cell_round, 8);
    } else {
      store.unroll(cell_round);
    }
  }

  tile.compute_at(stages.output, item)
      .store_in(Halide::MemoryType::GPUShared)
      .bound(x, 0, knobs.columns)
      .bound(y, 0, algorithms::TileJudge::rows_with_notes(knobs.rows))
      .bound(part, 0, 2)
      .bound_extent(tile_u, 1)
      .bound_extent(tile_y, 1)
      .bound_extent(item, 1)
      .bound_storage(x, knobs.columns + 1);
  stages.kept_bits.compute_at(stages.output, cell_thread);
  const auto spread = [&](int update, const Halide::RVar& thread) {
    return tile.update(update)
        .allow_race_conditions()
        .reorder(tile_u, tile_y, item, thread)
        .gpu_threads(thread)
        .never_partition_all();
  };
  // Unrolled, a thread's loads are in flight together. Few tiles are at the edge.
  specialize_types(spread(0, tile.rvars(0)[1]).unroll(tile.rvars(0)[0]), extension.source);
  specialize_types(spread(1, tile.rvars(1)[1]), extension.source);
  int update = 2;
  for (const Halide::RVar& worker : stages.decision) spread(update++, worker);

  const Halide::RVar turn("turn"), team("team"), member("member");
  for (const algorithms::TilePass& pass : stages.passes) {
    const bool of_rows = pass.beside.is_rvar;
    const Halide::VarOrRVar thread("thread", of_rows), round("round", of_rows);
    const int side_by_side = std::min(threads, of_rows ? knobs.rows : knobs.columns);
    tile.update(pass.update)
        .allow_race_conditions()
        .split(pass.beside, round, thread, side_by_side)
        .split(pass.group, team, turn, std::max(pass.groups * side_by_side / threads, 1))
        .reorder(round, turn, tile_u, tile_y, item, thread, team)
        .fuse(thread, team, member)
        .gpu_threads(member)
        .never_partition_all();
  }
}

}  // namespace halokit::schedules
