#include "gain/schedule.h"

namespace halokit::schedules {

void schedule_gain_cuda(algorithms::GainStages& stages, const GainKnobs& knobs) {
  const Halide::Var x = stages.output.args()[0];
  const Halide::Var tile("tile"), block("block");
  stages.output.split(x, tile, x, knobs.tile_width, Halide::TailStrategy::GuardWithIf)
      .fuse(tile, stages.output.args()[1], block)
      .gpu_blocks(block)
      .gpu_threads(x)
      .never_partition_all();
  stages.progress.compute_at(stages.output, x);
}

}  // namespace halokit::schedules
