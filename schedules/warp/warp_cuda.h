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

// Lanes sit side by side in a row of the output. Their taps then walk the patch along a line, and with a
// pitch of 32 n + 1 at most two meet in a bank, as long as the line runs from top left to bottom right.
inline void schedule_warp_cuda(algorithms::WarpStages& stages, const WarpKnobs& knobs,
                               const Halide::ImageParam& image, bool packs_pixels) {
  const Var &x = stages.x, &y = stages.y, &channel = stages.channel;
  const Var tile_x("tile_x"), tile_y("tile_y"), sample("sample"), yi("yi"), lane("lane"), warp("warp");
  // A thread has a packed pixel, or else one sample.
  const int tile_width = knobs.tile_width * (packs_pixels ? 1 : knobs.channels);

  Halide::Func& output = stages.output;
  if (packs_pixels) output.split(x, x, sample, knobs.channels, TailStrategy::GuardWithIf).unroll(sample);
  output.tile(x, y, tile_x, tile_y, x, y, tile_width, knobs.tile_height, TailStrategy::GuardWithIf)
      .tile(x, y, lane, yi, std::min(tile_width, 32), knobs.strip)
      .fuse(x, y, warp)
      .reorder(yi, lane, warp, channel, tile_x, tile_y)
      .unroll(yi)
      .gpu_threads(lane, warp)
      .never_partition_all();
  // A grid has three dimensions, so items share the last one. A single image is spared the division that
  // takes, and the table of maps.
  if (stages.patch.defined())
    output.specialize(image.dim(3).extent() == 1).gpu_blocks(channel, tile_x, tile_y);
  output.fuse(tile_y, stages.item, tile_y).gpu_blocks(channel, tile_x, tile_y);
  stages.value.compute_at(output, lane)
      .store_in(MemoryType::Register)
      .bound_extent(x, 1)
      .bound_extent(y, knobs.strip)
      .unroll(y);
  if (!stages.patch.defined()) return;

  stages.value.update().unroll(y);
  if (packs_pixels) {
    stages.value.bound(channel, 0, knobs.channels).unroll(channel);
    stages.value.update().reorder(channel, y, stages.unless_skipped.x).unroll(channel);
    stages.window.compute_at(stages.value, y)
        .store_in(MemoryType::Register)
        .unroll(stages.word)
        .unroll(stages.tap_y);
  }
  place_patch(stages, {output, channel});
  copy_patch(stages, knobs, tile_width / 32 * knobs.tile_height / knobs.strip, image);
}

}  // namespace halokit::schedules
