#pragma once

#include <span>

#include "ops/pipeline/text/arithmetic.h"
#include "ops/pipeline/text/graph.h"

namespace halokit::pipelines {

/// The value of each node that is no image. `known` has those of the reductions and the counts of samples, if
/// they have been found.
std::vector<double> evaluate(const Graph& graph, std::span<const double> parameters,
                             std::vector<double> known = {});

}  // namespace halokit::pipelines
