#pragma once

#include "generators/stencil/volume_stencil.h"
#include "schedules/stencil/knobs.h"

// A task or a block walks through the planes of its tile with all steps in a wavefront. Only three planes of
// each are kept.
namespace halokit::schedules {

inline void schedule_volume_stencil_cpu(algorithms::VolumeSteps& stages, const VolumeStencilKnobs& knobs,
                                        const Halide::Expr& tile_depth, const Halide::Target& target) {
  using Halide::TailStrategy;
  Halide::Func& output = stages.result;
  const int lanes = target.natural_vector_size(output.type());
  const Halide::Var x = output.args()[0], y = output.args()[1], z = output.args()[2];
  const Halide::Var tile_x("tile_x"), tile_y("tile_y"), tile_z("tile_z"), task("task"), row("row");
  const auto evenly = [&](int axis, int most, int unit) {
    const Halide::Expr length = output.output_buffer().dim(axis).extent();
    const Halide::Expr tiles = max((length + most - 1) / most, 1);
    return clamp(round_up((length + tiles - 1) / tiles, unit), unit, most);
  };
  // A guard along z would keep Halide from filling the wavefront plane by plane.
  output
      .split(z, tile_z, z, min(tile_depth, output.output_buffer().dim(2).extent()),
             TailStrategy::ShiftInwards)
      .tile(x, y, tile_x, tile_y, x, y, evenly(0, knobs.tile_width, lanes), evenly(1, knobs.tile_height, 1),
            TailStrategy::GuardWithIf)
      .reorder(x, y, z, tile_x, tile_y, tile_z)
      .vectorize(x, lanes, TailStrategy::GuardWithIf)
      .fuse(tile_x, tile_y, tile_y)
      .fuse(tile_z, output.args()[3], tile_z)
      .fuse(tile_y, tile_z, task)
      .parallel(task)
      .never_partition(task, z, y);

  // Shifting the last vector inwards keeps out stale memory, which may hold slow denormals.
  const auto slide = [&](Halide::Func stage, int planes, int rows) {
    stage.store_at(output, task)
        .compute_at(output, z)
        .fold_storage(z, planes)
        .align_storage(x, lanes)
        .vectorize(x, lanes, TailStrategy::ShiftInwards)
        .never_partition(y, z);
    if (rows > 1) stage.split(y, y, row, rows, TailStrategy::ShiftInwards).reorder(row, x).unroll(row);
  };
  if (knobs.masked) slide(stages.is_free, knobs.depth, 1);
  for (int step = 0; step < knobs.depth; ++step) slide(stages.states[step], 3, step == 0 ? 1 : knobs.rows);
}

// A thread computes a column of a plane in registers before it stores any of it, so that its rows share their
// loads.
inline void schedule_volume_stencil_cuda(algorithms::VolumeSteps& stages, algorithms::TiledVolume& tiled,
                                         const VolumeStencilKnobs& knobs) {
  Halide::Func& output = tiled.output;
  const Halide::RDom& cells = tiled.cells;
  const Halide::Var x = output.args()[0], y = output.args()[1], z = output.args()[2], strip("strip");
  const auto in_registers = [&](Halide::Func values, const Halide::LoopLevel& thread) {
    values.compute_at(thread)
        .store_in(Halide::MemoryType::Register)
        .bound_extent(x, 1)
        .bound_extent(y, knobs.rows)
        .unroll(y);
  };
  // The pure definition is `undef` and compiles to nothing, but left on the host it would demand a host
  // buffer.
  output.gpu_single_thread();
  output.update()
      .allow_race_conditions()
      .unroll(cells[0])
      .gpu_threads(cells[1], cells[2])
      .gpu_blocks(cells[4], cells[5])
      .never_partition_all();
  in_registers(stages.result, {output, cells[1]});

  const auto share = [&](Halide::Func values, int halo, int planes) {
    Halide::Func shared = values.in();
    shared.store_at(output, cells[4])
        .compute_at(output, cells[3])
        .store_in(Halide::MemoryType::GPUShared)
        .fold_storage(z, planes)
        .bound_extent(x, knobs.tile_width - 2 * (knobs.depth - halo))
        .bound_extent(y, knobs.tile_height + 2 * halo)
        .split(y, strip, y, knobs.rows, Halide::TailStrategy::ShiftInwards)
        .reorder(y, x, strip)
        .unroll(y)
        .gpu_threads(x, strip)
        .never_partition_all();
    in_registers(values, {shared, x});
  };
  if (knobs.masked && knobs.depth > 1) share(stages.is_free, knobs.depth - 1, knobs.depth);
  for (int step = 0; step < knobs.depth; ++step) share(stages.states[step], knobs.depth - step, 3);
}

}  // namespace halokit::schedules
