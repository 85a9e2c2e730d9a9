#include "common/register_tile.h"
#include "common/staging.h"
#include "direct/schedule.h"

namespace halokit::schedules {

using Halide::MemoryType;
using Halide::TailStrategy;
using Halide::Var;

namespace {

// Lanes sit side by side in a row, each with a column of accumulators. Loads and stores are coalesced
// whatever the alignment, and interleaved channels only change the distance between taps.
void schedule_columns(algorithms::DirectStages& stages, const DirectKnobs& knobs) {
  Halide::Func& output = stages.output;
  Halide::Func& staged = stages.extension.image;
  const Var u = output.args()[0];
  const Var y = output.args()[1];
  const Var tile_u("tile_u"), tile_y("tile_y"), yi("yi");
  Block block;
  block.warps = knobs.tile_width / 32 * (knobs.tile_height / knobs.accumulators);
  block.level = Halide::LoopLevel(output, tile_u);

  output.tile(u, y, tile_u, tile_y, u, y, knobs.tile_width, knobs.tile_height, TailStrategy::GuardWithIf)
      .tile(u, y, block.lane, yi, 32, knobs.accumulators)
      .fuse(u, y, block.warp)
      .reorder(yi, block.lane, block.warp)
      .unroll(yi)
      .gpu_threads(block.lane, block.warp)
      .gpu_blocks(tile_u, tile_y)
      .never_partition_all();

  stages.products.sum.compute_at(output, block.lane);
  sum_in_thread(stages.products, 1, knobs.accumulators);

  const int columns = round_up(knobs.tile_width + knobs.max_reach, 32);
  int rows = 4;
  staged.bound_extent(u, columns);
  if (knobs.max_along <= knobs.band) {
    rows = round_up(knobs.tile_height + knobs.max_along - 1, block.warps) / block.warps;
    staged.bound_extent(y, rows * block.warps);
  } else {
    staged.bound_extent(y, round_up(knobs.tile_height + stages.products.along - 1, rows * block.warps));
  }
  stage_in_shared(stages.extension, block, columns, rows);
}

// A kernel of few rows gives a column of accumulators nothing to share, so lanes take a row each and the
// accumulators run along it. The results turn back in shared memory; odd pitches avoid bank conflicts.
void schedule_rows(algorithms::DirectStages& stages, const DirectKnobs& knobs) {
  Halide::Func& output = stages.output;
  Halide::Func& staged = stages.extension.image;
  const Var u = output.args()[0];
  const Var y = output.args()[1];
  const Var tile_u("tile_u"), tile_y("tile_y"), ui("ui");
  Block block;
  block.warps = knobs.tile_width / knobs.accumulators;
  block.level = Halide::LoopLevel(output, tile_u);

  output.tile(u, y, tile_u, tile_y, u, y, knobs.tile_width, 32, TailStrategy::GuardWithIf)
      .tile(u, y, block.lane, block.warp, 32, block.warps)
      .reorder(u, y, block.lane, block.warp)
      .unroll(u)
      .unroll(y)
      .gpu_threads(block.lane, block.warp)
      .gpu_blocks(tile_u, tile_y)
      .never_partition_all();

  Halide::Func turned = stages.products.sum.in();
  turned.compute_at(block.level)
      .store_in(MemoryType::GPUShared)
      .bound_extent(u, knobs.tile_width)
      .bound_extent(y, 32)
      .bound_storage(u, knobs.tile_width + 1)
      .split(u, block.warp, ui, knobs.accumulators, TailStrategy::RoundUp)
      .reorder(ui, y, block.warp)
      .unroll(ui)
      .gpu_threads(y, block.warp)
      .never_partition_all();
  stages.products.sum.compute_at(turned, y);
  sum_in_thread(stages.products, knobs.accumulators, 1);

  const int columns = 96;
  const int rows = round_up(32 + knobs.max_reach, block.warps);
  staged.bound_extent(u, round_up(knobs.tile_width + stages.products.along - 1, columns))
      .bound_extent(y, rows)
      .bound_storage(u, round_up(knobs.tile_width + knobs.max_along - 1, columns) + 1);
  stage_in_shared(stages.extension, block, columns, rows / block.warps);
}

}  // namespace

void schedule_direct_cuda(algorithms::DirectStages& stages, const DirectKnobs& knobs) {
  if (knobs.along_u != 0) {
    schedule_rows(stages, knobs);
  } else {
    schedule_columns(stages, knobs);
  }
}

}  // namespace halokit::schedules
