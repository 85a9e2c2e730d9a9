#include "common/pointwise.h"
#include "common/staging.h"
#include "convert/schedule.h"

namespace halokit::schedules {

void schedule_convert_cuda(algorithms::ConvertStages& stages, const BlockKnobs& knobs) {
  specialize_types(tile_into_grid(stages.output, knobs), stages.source);
}

}  // namespace halokit::schedules
