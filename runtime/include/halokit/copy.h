#pragma once

#include "halokit/execution.h"
#include "halokit/view.h"

namespace halokit {

/// Copies `from` to `to`, which has the same shape but any type, strides and memory. They may overlap.
///
/// Conversion to an integer type rounds half to even and saturates; NaN becomes 0. The memories decide where
/// the copy runs. One that involves the host has finished when the call returns.
void copy(ConstView from, View to, const Execution& execution = {});

}  // namespace halokit
