#pragma once

#include "generators/pipeline/abi.h"
#include "generators/pipeline/chain.h"
#include "schedules/common/prefetch.h"
#include "schedules/pipeline/knobs.h"

namespace halokit::schedules {

// A task computes the stages of one tile in turn, each in an array that stays in the cache. An array is freed
// after its last reader, so a later stage gets the same memory. Stages that no filter reads up or down are
// instead made a strip at a time, as the output is written.
inline void schedule_chain_cpu(algorithms::Chain& chain, const PipelineKnobs& knobs,
                               const Halide::Target& target) {
  using Halide::TailStrategy;
  const Halide::Var &x = chain.x, &y = chain.y;
  const int lanes = std::min(target.natural_vector_size<float>() * knobs.vectors, abi::tile_width_unit);
  const auto within_tile = [&](Halide::Func& stage) -> Halide::Func& {
    return stage.bound_extent(chain.tile_x, 1).bound_extent(chain.tile_y, 1).bound_extent(chain.item, 1);
  };

  // Without a split of the tiles across, Halide would bound the index of one by those of all.
  Halide::Func& output = chain.output;
  Halide::LoopLevel tile;
  const bool reduces = chain.total.defined();
  if (reduces) {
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
    const Halide::RVar across("across"), task("task"), lane("lane");
    const auto& cell = chain.cell;
    output.update()
        .allow_race_conditions()
        .unroll(cell.channel)
        .unroll(cell.row)
        .split(cell.column, cell.column, lane, lanes, TailStrategy::GuardWithIf)
        .vectorize(lane)
        .split(cell.tile_x, across, cell.tile_x, 1)
        .fuse(across, cell.tile_y, task)
        .fuse(task, chain.item, task)
        .parallel(task)
        .never_partition_all();
    tile = Halide::LoopLevel(output, task);
    // The rows of a strip share their loads. Only the store has a second form for the image's last columns.
    within_tile(chain.last)
        .compute_at(output, cell.column)
        .store_in(Halide::MemoryType::Register)
        .bound_extent(x, lanes)
        .bound_extent(y, chain.tiling.strip)
        .vectorize(x)
        .unroll(y);
  }

  for (algorithms::Chain::Stage& stage : chain.stages) {
    Halide::Func& held = stage.held;
    // An odd number of cache lines, so that the rows under a filter fall into different cache sets.
    const int pitch = (round_up(knobs.tile_width + 2 * stage.halo_x, 16) / 16 | 1) * 16;
    within_tile(held).bound(x, -stage.halo_x, chain.tiling.width + 2 * stage.halo_x).bound_storage(x, pitch);
    if (stage.halo_y == 0 && !reduces) {
      held.compute_at(output, chain.cell.strip).hoist_storage(tile).bound_extent(y, chain.tiling.strip);
    } else {
      held.compute_at(tile).bound(y, -stage.halo_y, chain.tiling.height + 2 * stage.halo_y);
    }
    if (&stage == &chain.stages.front()) {
      // It reads the image, and gets a loop of its own for the columns inside, which are plain loads.
      held.vectorize(x, lanes, TailStrategy::ShiftInwards)
          .never_partition_all()
          .partition(x, Halide::Partition::Auto);
    } else {
      // The rows of a strip load the samples under a filter once between them.
      const Halide::Var lane("lane"), row("row");
      held.tile(x, y, lane, row, target.natural_vector_size<float>(), chain.tiling.strip,
                TailStrategy::ShiftInwards)
          .vectorize(lane)
          .unroll(row)
          .never_partition_all();
    }

    const auto border = [&](int update, const Halide::Var& along) {
      return held.update(update).reorder(along, held.rvars(update)[0]).never_partition_all();
    };
    if (stage.beside) border(*stage.beside, y);
    if (stage.above) border(*stage.above, x).vectorize(x, 4, TailStrategy::GuardWithIf).never_partition_all();
  }
}

/// A thread takes consecutive tiles, so its next one lies to the right, or else below.
inline void prefetch_next_tile(const Halide::Pipeline& pipeline,
                               const std::vector<Halide::ImageParam>& inputs, const Halide::Expr& width,
                               const Halide::Expr& tile_width, const Halide::Expr& tile_height) {
  const Halide::Expr is_below = width <= tile_width;
  for (const Halide::ImageParam& input : inputs)
    prefetch_at_stores(
        pipeline, {input.parameter(), select(is_below, tile_height, 0), select(is_below, 0, tile_width)}, 2);
}

}  // namespace halokit::schedules
