#pragma once

#include <span>

#include "ops/pipeline/text/graph.h"

namespace halokit::pipelines {

/// A pointwise operation on numbers, with the meaning that it has on images. `wide` is its node's.
double evaluate(Op op, bool wide, std::span<const double> operands);

/// The value of each node that is no image. `known` has those of the reductions and the counts of samples, if
/// they have been found.
std::vector<double> evaluate(const Graph& graph, std::span<const double> parameters,
                             std::vector<double> known = {});

}  // namespace halokit::pipelines
