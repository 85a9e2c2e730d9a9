#include "common/register_tile.h"
#include "common/staging.h"
#include "direct/schedule.h"

namespace halokit::schedules {

using Halide::TailStrategy;
using Halide::Var;

// A task walks down its tile a few rows at a time. It stages the new rows, converted and with their border,
// so that the inner loop is nothing but loads at constant offsets and multiply-adds.
void schedule_direct_cpu(algorithms::DirectStages& stages, const DirectKnobs& knobs,
                         const Halide::Target& target) {
  Halide::Func& output = stages.output;
  algorithms::Extension& extension = stages.extension;
  const int lanes = target.natural_vector_size(output.type());
  const int width = lanes * knobs.vectors;
  const Var u = output.args()[0];
  const Var y = output.args()[1];
  const Var tile_u("tile_u"), tile_y("tile_y"), task("task"), ui("ui"), yi("yi"), lane("lane");

  const int tiles_across = round_up(knobs.tile_width, width) / width;
  const int tiles_down = round_up(knobs.tile_height, knobs.accumulators) / knobs.accumulators;
  output.tile(u, y, ui, yi, width, knobs.accumulators, TailStrategy::GuardWithIf)
      .tile(u, y, tile_u, tile_y, u, y, tiles_across, tiles_down, TailStrategy::GuardWithIf)
      .split(ui, ui, lane, lanes)
      .vectorize(lane)
      .unroll(ui)
      .unroll(yi)
      .fuse(tile_u, tile_y, task)
      .parallel(task)
      .never_partition_all();

  stages.products.sum.compute_at(output, u);
  sum_in_vectors(stages.products, width, knobs.accumulators, lanes);

  // An odd number of cache lines a row, so that the rows of a band fall into different cache sets. Halide
  // bounds a partial tile by twice its width; the second half is never touched.
  const int line = 64 / output.type().bytes();
  const int pitch = (round_up(2 * tiles_across * width + knobs.max_reach + lanes, line) / line | 1) * line;
  extension.image.store_at(output, task)
      .compute_at(output, y)
      .align_bounds(u, lanes)
      .bound_storage(u, pitch)
      .never_partition(y);
  vectorize_reads(extension.image, extension.source, lanes, TailStrategy::RoundUp);
  extension.folded_column.compute_root();
  extension.folded_row.compute_root();
}

}  // namespace halokit::schedules
