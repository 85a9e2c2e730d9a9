#include "common/pointwise.h"
#include "deform/schedule.h"

namespace halokit::schedules {

void schedule_deform_cuda(algorithms::DeformStages& stages, const BlockKnobs& knobs) {
  tile_into_grid(stages.output, knobs);
}

}  // namespace halokit::schedules
