#pragma once

#include "core/views.h"
#include "exec/call.h"

namespace halokit {

/// `copy` for valid batches that do not overlap. The call is on the GPU if either is. An upload may only be
/// queued when this returns, but has read its source.
void convert(const Call& call, const ConstBatch& from, const Batch& to);

/// Fills a dense array in the memory of the call with zeros.
void clear(const Call& call, const View& dense);

/// Copies a dense result from the memory of the call to the host, and waits for it.
void download(const Call& call, const ConstView& from, void* to);

/// Copies between two layouts of one type, on this thread of the CPU. 32 bits must index both.
void change_layout(const Call& call, const ConstView& from, const View& to);

}  // namespace halokit
