#pragma once

#include "ops/signal/cascade.h"

namespace halokit {

/// Runs real signals through a cascade, from `states`, and leaves there the states at their end. That has a
/// row of float64 for each signal, with adjacent columns. All lie in the call's memory. `out` may be `in`,
/// and otherwise lies apart from it; both may have any types and strides.
void run_cascade(const Call& call, const Cascade& cascade, const ConstView& in, const View& out,
                 const View& states);

}  // namespace halokit
