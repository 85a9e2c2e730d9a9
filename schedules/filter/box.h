#pragma once

#include "generators/filter/box.h"
#include "schedules/common/cpu_transpose.h"
#include "schedules/filter/columns.h"
#include "schedules/filter/knobs.h"

namespace halokit::schedules {

/// Puts both scans on the stack, with vectors along `beside`, of that extent. Steps run one after the other
/// over the whole extent, so that their chains of additions overlap.
inline void scan_in_vectors(algorithms::BoxSum& sums, const Halide::LoopLevel& level, int extent, int lanes) {
  const Halide::Var i = sums.suffix.args()[0], beside = sums.suffix.args()[1];
  for (Halide::Func sum : {sums.suffix, sums.prefix}) {
    sum.compute_at(level)
        .store_in(Halide::MemoryType::Stack)
        .reorder_storage(beside, i)
        .bound(beside, 0, extent);
    sum.bound(i, 0, abi::box_chunk + 1);
    for (std::size_t axis = 2; axis < sum.args().size(); ++axis) sum.bound_extent(sum.args()[axis], 1);
    sum.update().vectorize(beside, lanes).unroll(beside);
  }
  for (algorithms::BoxSum::Step& step : sums.steps) {
    step.sum.update(step.update)
        .reorder(beside, step.domain.x, step.domain.y)
        .vectorize(beside, lanes)
        .unroll(beside)
        .never_partition_all();
  }
}

// A task is one strip. Its line stays in the second cache, and all else in the first.
inline void schedule_box_cpu(algorithms::BoxStages& stages, const algorithms::BoxJob& job) {
  using Halide::MemoryType;
  const int lanes = job.lanes;
  Halide::Func& output = stages.output;
  const Halide::Var &u = stages.u, &row = stages.row, y = output.args()[1];
  const Halide::Var task("task"), tile("out_tile"), strip("out_strip");
  output
      .tile(u, y, tile, strip, u, y, abi::tile_runs * abi::box_chunk, abi::box_chunk,
            Halide::TailStrategy::GuardWithIf)
      .vectorize(u, std::max(lanes, 16))
      .fuse(strip, stages.item, task)
      .parallel(task)
      .never_partition_all();

  for (Halide::Func stage : {stages.restored.copy, stages.sums}) {
    stage.compute_at(output, tile).store_in(MemoryType::Stack).bound(row, 0, abi::box_chunk);
    stage.bound(u, 0, abi::tile_runs * abi::box_chunk);
    for (const Halide::Var& one : {stages.tile, stages.strip, stages.item}) stage.bound_extent(one, 1);
  }
  schedule_transpose(stages.restored, u, row, lanes);
  const Halide::RDom& places = stages.places;
  stages.sums.reorder_storage(row, u)
      .update()
      .allow_race_conditions()
      .vectorize(places.x, lanes)
      .unroll(places.x);
  scan_in_vectors(*stages.across, {stages.sums, places.z}, abi::box_chunk, lanes);
  for (algorithms::BoxSum::Step& step : stages.across->steps)
    step.sum.update(step.update).unroll(step.domain.x);
  stages.chunks.compute_at(output, task).bound(row, 0, abi::box_chunk).vectorize(row, lanes).unroll(row);

  const Halide::RDom& blocks = stages.blocks;
  stages.line.compute_at(output, task).bound(row, 0, abi::box_chunk);
  stages.line.update(1).reorder(row, stages.line.rvars(1)[0]).vectorize(row, lanes).unroll(row);
  const Halide::RVar lane("lane"), square_row("square_row"), column("column"), square("square");
  stages.line.update(0)
      .allow_race_conditions()
      .tile(blocks.x, blocks.y, square_row, square, lane, column, lanes, lanes)
      .vectorize(lane)
      .unroll(column)
      .never_partition_all();
  transpose_in_registers(stages.transposed, {stages.line, square_row}, lanes);
  scan_in_vectors(*stages.down, {stages.line, blocks.z}, job.block, lanes);
  for (algorithms::BoxSum::Step& step : stages.down->steps) {
    if (step.reads_samples) specialize_reads(step.sum.update(step.update), job.columns);
  }
  stages.rows.compute_root();
  stages.margin.compute_root();
}

}  // namespace halokit::schedules
