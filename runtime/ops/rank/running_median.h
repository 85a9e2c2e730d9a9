#pragma once

#include "core/volumes.h"
#include "halokit/nan_policy.h"

namespace halokit {

/// The medians of a window that is a line, on the host, in a time that grows with the logarithm of its
/// length.
///
/// Each of `keys` becomes the median of the `length` from it on along `axis`, which is 0 for x. So the last
/// windows reach past the view. The highest key of a float is NaN.
void running_medians(const Batch& keys, int axis, std::int64_t length, std::int64_t channels, NanPolicy nan);

}  // namespace halokit
