#pragma once

#include "generators/pipeline/chain.h"
#include "schedules/pipeline/knobs.h"

namespace halokit::schedules {

// A task computes the stages of one tile in turn, each in an array that stays in the cache. An array is freed
// after its last reader, so a later stage gets the same memory.
inline void schedule_chain_cpu(algorithms::Chain& chain, const PipelineKnobs& knobs,
                               const Halide::Target& target) {
  using Halide::TailStrategy;
  const Halide::Var &x = chain.x, &y = chain.y;
  const int lanes = target.natural_vector_size<float>();
  const auto in_register_tiles = [&](Halide::Func& stage, int rows, TailStrategy tail) {
    const Halide::Var lane("lane"), row("row");
    stage.tile(x, y, lane, row, lanes * knobs.vectors, rows, tail).vectorize(lane).unroll(row);
  };
  // An odd number of cache lines, so that the rows under a filter fall into different cache sets.
  const auto pitch = [&](int halo) {
    return (round_up(chain.tiling.most_width + 2 * halo, 16) / 16 | 1) * 16;
  };
  const auto within_tile = [&](Halide::Func& stage) -> Halide::Func& {
    return stage.bound_extent(chain.tile_x, 1).bound_extent(chain.tile_y, 1).bound_extent(chain.item, 1);
  };

  Halide::Func& output = chain.output;
  Halide::LoopLevel tile;
  if (chain.total.defined()) {
    const Halide::Var across("across"), task("task");
    output.split(chain.tile_x, across, chain.tile_x, 1)
        .fuse(across, chain.tile_y, task)
        .fuse(task, chain.item, task)
        .parallel(task);
    tile = Halide::LoopLevel(output, task);
    within_tile(chain.total).compute_at(tile).update().unscheduled();
    within_tile(chain.columns).compute_at(tile).vectorize(x, lanes);
    chain.columns.update().reorder(x, chain.columns.rvars()[0]).vectorize(x, lanes);
  } else {
    const Halide::RVar across("across"), task("task");
    const auto& cell = chain.cell;
    output.update()
        .allow_race_conditions()
        .unroll(cell.channel)
        .vectorize(cell.column, lanes, TailStrategy::GuardWithIf)
        // Without this split, Halide bounds the tile's index by that of all tiles.
        .split(cell.tile_x, across, cell.tile_x, 1)
        .fuse(across, cell.tile_y, task)
        .fuse(task, chain.item, task)
        .parallel(task)
        .never_partition(task);
    tile = Halide::LoopLevel(output, task);
    within_tile(chain.last)
        .compute_at(output, cell.strip)
        .hoist_storage(tile)
        .bound(x, 0, chain.tiling.width)
        .bound_storage(x, pitch(0))
        .bound_extent(y, chain.tiling.strip);
    in_register_tiles(chain.last, chain.tiling.strip, TailStrategy::RoundUp);
    chain.last.never_partition_all();
  }

  for (algorithms::Chain::Stage& stage : chain.stages) {
    Halide::Func& held = stage.held;
    within_tile(held)
        .compute_at(tile)
        .bound(x, -stage.halo_x, chain.tiling.width + 2 * stage.halo_x)
        .bound(y, -stage.halo_y, chain.tiling.height + 2 * stage.halo_y)
        .bound_storage(x, pitch(stage.halo_x));
    // The first stage reads the image. It gets a loop of its own for the columns inside, which are plain
    // loads.
    const bool reads = &stage == &chain.stages.front();
    in_register_tiles(held, reads || stage.along_rows ? 1 : knobs.rows, TailStrategy::ShiftInwards);
    held.never_partition_all();
    if (reads) held.partition(x, Halide::Partition::Auto);

    for (int update = 0; update < held.num_update_definitions(); ++update) {
      Halide::Stage border = held.update(update);
      const bool beside = update == 0 && stage.halo_x > 0;
      border.reorder(beside ? y : x, held.rvars(update)[0]);
      if (!beside) border.vectorize(x, 4, TailStrategy::GuardWithIf);
      border.never_partition_all();
    }
  }
}

}  // namespace halokit::schedules
