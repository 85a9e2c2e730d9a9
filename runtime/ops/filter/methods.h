#pragma once

#include <memory>

#include "ops/filter/filter.h"

namespace halokit {

// `taps` is in correlation order, and has the type that the sums will have.

/// `taps` is on the host.
std::unique_ptr<Filter> direct_filter(const Call& call, const ConstView& taps, std::int64_t channels);

}  // namespace halokit
