#pragma once

#include "ops/pipeline/launch.h"

namespace halokit::pipelines {

/// Runs a plan on batches of equally many images, with adjacent samples, in the memory of the call: the
/// inputs, and then the outputs, which lie apart from them. `numbers` has the value of each node that is one.
/// Those of the reductions take in these images.
void run_plan(const Call& call, const Plan& plan, const std::vector<FilterStage>& filters,
              const Specialized& kernel, const std::vector<Batch>& arrays, std::vector<double>& numbers);

}  // namespace halokit::pipelines
