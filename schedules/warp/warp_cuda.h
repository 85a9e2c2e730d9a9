#pragma once

#include "schedules/warp/knobs.h"
#include "schedules/warp/warp.h"

namespace halokit::schedules {

using Halide::MemoryType;
using Halide::TailStrategy;
using Halide::Var;

/// All the loads of a chunk are in flight at once, and coalesced whatever the alignment.
inline void copy_patch(algorithms::WarpStages& stages, const WarpKnobs& knobs, int warps,
                       const Halide::ImageParam& image) {
  const Halide::RVar lane("lane"), warp("warp"), column("column"), row("row"), chunk("chunk");
  stages.patch.store_in(MemoryType::GPUShared);
  for (int i = 0; i < stages.patch.num_update_definitions(); ++i) {
    const Halide::RDom& r = stages.fillings[i];
    stages.patch.update(i)
        .split(r.x, column, lane, 32)
        .split(r.y, chunk, row, knobs.copy_rows)
        .split(row, warp, row, knobs.copy_rows / warps)
        .unroll(column)
        .gpu_threads(lane, warp);
    stages.patch.update(i).unroll(row);
    if (i == 0 && knobs.channels == 1) stages.patch.update(i).specialize(image.dim(0).stride() == 1);
  }
}

/// Gives each thread a column of a tile's pixels, whose `samples` it makes together.
inline void spread_pixels(Halide::Func& stage, const algorithms::WarpStages& stages, const WarpKnobs& knobs, int samples,
                          const Var& lane, const Var& yi, TailStrategy tail) {
  const Var &x = stages.x, &y = stages.y;
  const Var sample("sample"), warp("warp");
  if (samples > 1) stage.split(x, x, sample, samples, tail).unroll(sample);
  stage.tile(x, y, lane, yi, std::min(knobs.tile_width, 32), knobs.strip, tail)
      .fuse(x, y, warp)
      .reorder(yi, lane, warp)
      .unroll(yi)
      .gpu_threads(lane, warp)
      .never_partition_all();
}

/// A warp takes a row of the tile, 32 adjacent samples at a time.
inline void store_flat(algorithms::WarpStages& stages, int warps, const Var& lane) {
  const Var &x = stages.x, &y = stages.y, warp("warp");
  stages.output.tile(x, y, lane, warp, 32, warps).reorder(x, y, lane, warp).unroll(x).unroll(y).gpu_threads(lane, warp);
}

// Lanes sit side by side in a row of the output. Their taps then walk the patch along a line, and with a
// pitch of 32 n + 1 at most two meet in a bank, as long as the line runs from top left to bottom right.
inline void schedule_warp_cuda(algorithms::WarpStages& stages, const WarpKnobs& knobs,
                               const Halide::ImageParam& image) {
  const Var &x = stages.x, &y = stages.y, &channel = stages.channel;
  const Var tile_x("tile_x"), tile_y("tile_y"), lane("lane"), yi("yi");
  const int warps = knobs.tile_width / 32 * knobs.tile_height / knobs.strip;

  Halide::Func& output = stages.output;
  output.tile(x, y, tile_x, tile_y, x, y, knobs.tile_width * knobs.channels, knobs.tile_height, TailStrategy::GuardWithIf)
      .reorder(x, y, channel, tile_x, tile_y)
      .never_partition_all();
  if (knobs.flat_stores) {
    store_flat(stages, warps, lane);
  } else {
    spread_pixels(output, stages, knobs, knobs.channels, lane, yi, TailStrategy::Auto);
  }
  // A grid has three dimensions, so items share the last one. A single image is spared the division that
  // takes, and the table of maps.
  if (stages.patch.defined()) output.specialize(image.dim(3).extent() == 1).gpu_blocks(channel, tile_x, tile_y);
  output.fuse(tile_y, stages.item, tile_y).gpu_blocks(channel, tile_x, tile_y);

  if (knobs.flat_stores) {
    stages.value.compute_at(output, channel)
        .store_in(MemoryType::GPUShared)
        .reorder_storage(channel, x, y)
        .bound(channel, 0, knobs.channels)
        .bound_extent(x, knobs.tile_width)
        .bound_extent(y, knobs.tile_height)
        .bound_extent(stages.item, 1)
        .reorder(channel, x, y)
        .unroll(channel);
    spread_pixels(stages.value, stages, knobs, 1, lane, yi, TailStrategy::RoundUp);
  } else {
    stages.value.compute_at(output, lane).store_in(MemoryType::Register).bound_extent(x, 1).bound_extent(y, knobs.strip).unroll(y);
    if (knobs.channels > 1) stages.value.bound(channel, 0, knobs.channels).reorder(channel, y).unroll(channel);
  }
  if (knobs.channels > 1) {
    stages.window.compute_at(stages.value, knobs.flat_stores ? yi : y)
        .store_in(MemoryType::Register)
        .unroll(stages.word)
        .unroll(stages.tap_y);
  }
  if (!stages.patch.defined()) return;

  place_patch(stages, {output, channel});
  copy_patch(stages, knobs, warps, image);
}

}  // namespace halokit::schedules
