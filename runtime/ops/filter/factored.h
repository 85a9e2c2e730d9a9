#pragma once

#include "ops/filter/choice.h"

namespace halokit {

/// The fastest filter for a kernel that is known only by its factors, and is never multiplied out: a
/// separable one, or a filter for each axis by any method. The use has a job.
std::unique_ptr<Filter> factored_filter(const Call& call, const Factors& factors, DType sums,
                                        const FilterUse& use);

/// What that is expected to cost at those rates. The variants of `call` stand in for their device's own.
Cost factored_cost(const Call& call, const Rates& rates, const Factors& factors, const Job& job);

}  // namespace halokit
