#pragma once

#include "generators/filter/direct.h"
#include "schedules/filter/cpu_filter.h"
#include "schedules/filter/knobs.h"

namespace halokit::schedules {

inline void schedule_direct_cpu(algorithms::DirectStages& stages, const FilterKnobs& knobs,
                                const Halide::Target& target) {
  const CpuFilter filter(knobs, target.natural_vector_size(stages.image.type()));
  filter.sum_into_output(stages, stages.products);
  filter.stage_rows(stages);
}

}  // namespace halokit::schedules
