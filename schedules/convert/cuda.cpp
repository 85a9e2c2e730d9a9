#include "common/staging.h"
#include "convert/schedule.h"

namespace halokit::schedules {

void schedule_convert_cuda(algorithms::ConvertStages& stages, const ConvertKnobs& knobs) {
  Halide::Func& output = stages.output;
  const Halide::Var u = output.args()[0];
  const Halide::Var y = output.args()[1];
  const Halide::Var tile_u("tile_u"), tile_y("tile_y"), block("block");

  // One dimension of blocks, because the others end at 65535.
  output
      .tile(u, y, tile_u, tile_y, u, y, knobs.tile_width, knobs.tile_height,
            Halide::TailStrategy::GuardWithIf)
      .fuse(tile_u, tile_y, block)
      .reorder(y, u)
      .unroll(y)
      .gpu_threads(u)
      .gpu_blocks(block)
      .never_partition_all();
  specialize_types(output, stages.source);
}

}  // namespace halokit::schedules
