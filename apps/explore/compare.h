#pragma once

#include <string>

#include "halokit/array.h"

namespace halokit::explore {

/// Describes the first sample of `actual` that is further from the float64 `expected` than `tolerance` times
/// its largest magnitude, or than 1 if that is more, and half a count more for integers. Empty if there is
/// none. Where `expected` is NaN, any value is right.
std::string first_difference(const Array& actual, const Array& expected, double tolerance);

}  // namespace halokit::explore
