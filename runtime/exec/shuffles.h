#pragma once

#include "core/views.h"
#include "exec/call.h"

namespace halokit {

/// `convert` on the CPU, where the samples of a vector would not be adjacent on both sides: between
/// interleaved channels and channels apart, or with rows transposed or reversed. Returns false, having done
/// nothing, for any other case.
bool convert_by_shuffles(const Call& call, const ConstBatch& from, const Batch& to);

}  // namespace halokit
