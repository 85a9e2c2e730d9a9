#pragma once

#include "algorithms/direct.h"
#include "direct/knobs.h"

namespace halokit::schedules {

void schedule_direct_cpu(algorithms::DirectStages& stages, const DirectKnobs& knobs,
                         const Halide::Target& target);
void schedule_direct_cuda(algorithms::DirectStages& stages, const DirectKnobs& knobs);

}  // namespace halokit::schedules
