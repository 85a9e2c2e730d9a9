#pragma once

#include "algorithms/fir_repair.h"
#include "common/block_knobs.h"

namespace halokit::schedules {

void schedule_fir_repair_cuda(algorithms::RepairStages& stages, const BlockKnobs& knobs);

}  // namespace halokit::schedules
