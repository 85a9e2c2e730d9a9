#pragma once

#include "generators/piv/vectors.h"
#include "schedules/piv/knobs.h"
#include "schedules/piv/records.h"

namespace halokit::schedules {

// Searches run for the few windows that need them, so they are not in vectors.
inline void schedule_validate(algorithms::ValidationStages& stages, const BlockKnobs& knobs,
                              const Halide::Target& target) {
  schedule_records(stages.candidates, abi::candidate_fields, knobs, target);
  schedule_within_record(stages.candidate, stages.candidates, target);
  schedule_records(stages.tested, abi::tested_fields, knobs, target);
  schedule_within_record(stages.verdict, stages.tested, target);
  schedule_within_record(stages.consensus, stages.tested, target);
  if (target.has_gpu_feature()) stages.consensus.unroll(stages.consensus.args()[3]);
  schedule_records(stages.filled, 2, knobs, target, false);
  stages.nearest.compute_at(stages.filled, stages.filled.args()[0]).update().never_partition_all();
  schedule_records(stages.nodes, 2, knobs, target);
}

inline void schedule_vectors(algorithms::VectorStages& stages, const BlockKnobs& knobs,
                             const Halide::Target& target) {
  schedule_records(stages.vectors, abi::vector_fields, knobs, target);
  schedule_within_record(stages.vector, stages.vectors, target);
  stages.data_sums.compute_at(stages.vectors, stages.vectors.args()[0]).update().never_partition_all();
}

}  // namespace halokit::schedules
