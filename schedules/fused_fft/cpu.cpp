#include "common/staging.h"
#include "fused_fft/schedule.h"

namespace halokit::schedules {
namespace {

using Halide::Func;
using Halide::Var;

/// Turns squares in registers. The copy's samples are adjacent along `along`.
void schedule_turn(algorithms::TurnedCopy& turned, const Var& along, const Var& across, int lanes) {
  const Var lane("lane"), line("line");
  const Var part = turned.copy.args()[2];
  turned.copy.tile(along, across, lane, line, lanes, lanes, Halide::TailStrategy::RoundUp)
      .reorder(lane, line, part, along, across)
      .vectorize(lane)
      .unroll(line);
  for (std::size_t index = 0; index < turned.steps.size(); ++index) {
    Func& step = turned.steps[index];
    const int ways = turned.ways[index];
    const Var i = step.args()[0], j = step.args()[1];
    step.compute_at(turned.copy, part)
        .store_in(Halide::MemoryType::Register)
        .bound(i, 0, lanes * ways)
        .bound(j, 0, lanes / ways)
        .split(i, i, line, ways)
        .unroll(line)
        .vectorize(i)
        .unroll(j);
  }
}

}  // namespace

// A vector holds neighbouring columns while those are transformed. The rows are turned a strip at a time,
// which stays in the nearest cache until it is turned back.
void schedule_fused_fft_cpu(algorithms::FusedFftStages& stages, algorithms::Extension extension,
                            const FusedFftKnobs& knobs, const Halide::Target& target) {
  const algorithms::TileShape shape = knobs.shape();
  const int tiles_in_task = std::max(16384 / (shape.rows * shape.columns), 1);
  const int lanes = target.natural_vector_size(stages.output.type());
  const std::vector<Var> vars = stages.loaded.args();
  const Var &x = vars[0], &y = vars[1], &part = vars[2];
  Func &rows = stages.rows.copy, &restored = stages.restored.copy;
  const algorithms::Cells& cells = stages.cells;
  const Halide::RVar run("run"), task("task"), cell_lane("cell_lane");
  stages.output.update()
      .allow_race_conditions()
      .split(cells.tile_u, run, cells.tile_u, tiles_in_task, Halide::TailStrategy::GuardWithIf)
      .fuse(run, cells.tile_y, task)
      .split(cells.x, cells.x, cell_lane, lanes)
      .vectorize(cell_lane)
      .parallel(task)
      .never_partition_all();

  for (Func* whole : {&stages.loaded, &restored}) {
    // The spare vector keeps a column out of one cache set.
    whole->compute_at(stages.output, cells.tile_u)
        .hoist_storage(stages.output, task)
        .bound(y, 0, shape.rows)
        .bound(part, 0, 2)
        .bound_extent(vars[3], 1)
        .bound_extent(vars[4], 1)
        .reorder_storage(x, part, y)
        .bound_storage(x, shape.columns + lanes);
  }
  stages.loaded.bound(x, 0, shape.columns);
  restored.align_bounds(x, lanes);

  for (const int update : {0, 1}) {
    Halide::Stage load = stages.loaded.update(update);
    const Halide::RVar once = stages.loaded.rvars(update)[0];
    load.reorder(x, part, y, once).vectorize(x, lanes).never_partition(y, part);
    Halide::Stage adjacent = load.specialize(extension.source.unit_stride);
    if (update == 0) adjacent.unroll(x, std::min(shape.columns / lanes, 8));
    specialize_types(adjacent, extension.source);
    specialize_types(load.never_partition_all(), extension.source);
  }
  if (!shape.signal) {
    extension.folded_column.compute_root();
    extension.folded_row.compute_root();
  }

  const Var strip("strip");
  restored.split(y, strip, y, knobs.together);
  schedule_turn(stages.restored, x, y, lanes);
  restored.reorder(y, strip);
  rows.compute_at(restored, strip)
      .hoist_storage(stages.output, task)
      .bound(x, 0, shape.columns)
      .reorder_storage(y, part, x);
  schedule_turn(stages.rows, y, x, lanes);

  for (algorithms::TilePass& pass : stages.passes)
    pass.tile.update(pass.update).reorder(pass.beside, pass.group).vectorize(pass.beside, lanes);
}

}  // namespace halokit::schedules
