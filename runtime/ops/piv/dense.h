#pragma once

#include "ops/piv/frames.h"

namespace halokit {

/// Refines the windows' `field` to a displacement at each pixel. `vectors` are theirs, and `out` has the
/// channels of `abi::PixelField` for each pair, in any type, layout and memory.
void refine_densely(const Call& call, const PivSettings& settings, const FramePairs& frames,
                    const NodeField& field, const Records& vectors, const Batch& out);

}  // namespace halokit
