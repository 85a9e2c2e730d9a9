#pragma once

#include "core/call.h"

namespace halokit {

/// `copy` for validated views that do not overlap. The call is on the GPU if either view is.
void convert(const Call& call, const ConstView& from, const View& to);

}  // namespace halokit
