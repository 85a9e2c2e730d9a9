#pragma once

#include "explore/builder.h"
#include "explore/explore.h"

namespace halokit::explore {

/// As `emitted_header` and `emitted_source`, for a pipeline. Its text goes in as numbers, never as code.
std::string emitted_header(const Request& request, const PipelineProblem& problem);
std::string emitted_source(const Request& request, const PipelineProblem& problem, const Json& candidate,
                           bool has_cubins);

}  // namespace halokit::explore
