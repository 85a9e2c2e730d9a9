#pragma once

#include <memory>

#include "ops/filter/taps.h"
#include "ops/filter/use.h"

/// Separable filters with too many taps for both passes to share a tile. Each is null, and its `has_`
/// function false, where the device has no variant for the problem. `sums` is the type of the sums.
namespace halokit {

/// For factors that are a box. Its cost hardly depends on their lengths.
std::unique_ptr<Filter> box_filter(const Call& call, const Factors& factors, DType sums,
                                   const FilterUse& use);
bool has_box_filter(const Call& call, Shape taps, DType sums, const FilterUse& use);

/// A launch for each axis.
std::unique_ptr<Filter> two_pass_filter(const Call& call, const Factors& factors, DType sums,
                                        const FilterUse& use);
bool has_two_pass_filter(const Call& call, Shape taps, DType sums, const FilterUse& use);

}  // namespace halokit
