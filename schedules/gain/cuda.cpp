#include "common/pointwise.h"
#include "gain/schedule.h"

namespace halokit::schedules {

void schedule_gain_cuda(algorithms::GainStages& stages, const BlockKnobs& knobs) {
  tile_into_grid(stages.output, knobs);
  stages.progress.compute_at(stages.output, stages.output.args()[1]);
}

}  // namespace halokit::schedules
