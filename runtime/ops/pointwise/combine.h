#pragma once

#include "core/views.h"
#include "exec/call.h"
#include "generators/pointwise/abi.h"

namespace halokit {

/// What is done with a sample `a`, as `abi::Combination` explains.
struct Combination {
  abi::Combination operation;
  ConstBatch b = {};  ///< For an operation that has one.
  double first = 0;
  double second = 0;
};

/// All have one shape and one type of float, lie in the call's memory and have adjacent samples. `out` may be
/// `a` or `b`.
void combine(const Call& call, const ConstBatch& a, const Combination& how, const Batch& out);

}  // namespace halokit
