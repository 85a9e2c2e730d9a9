#pragma once

#include "ops/pipeline/filters.h"

namespace halokit::pipelines {

/// An output may read anywhere in the image, so the library runs it between two fused passes. Throws for
/// arguments that the library would refuse.
FilterStage warp_stage(const FilterCall& call);

}  // namespace halokit::pipelines
