#pragma once

#include "explore/builder.h"

namespace halokit::explore {

/// Runs an emitted `object` on three widths of the problem, so that each of its kernels has a turn, and
/// throws for the first output that differs from the library's in float64. `folder` has its header.
void check_emitted(const Request& request, const Emission& emission, const WorkFolder& folder,
                   const std::string& object);

}  // namespace halokit::explore
