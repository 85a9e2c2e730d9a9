#pragma once

#include "ops/pipeline/launch.h"

namespace halokit::pipelines {

/// Runs each pass of a kernel, and its unscheduled definition, on seeded data with partial tiles. Describes
/// the first output in which they differ by more than rounding; empty if there is none. `numbers` has the
/// value of each node that is one. With a `size`, in pixels, the images have that.
std::string first_wrong_output(const Call& call, const Plan& plan, const Specialized& kernel,
                               const std::vector<double>& numbers, std::optional<Shape> size = {});

}  // namespace halokit::pipelines
