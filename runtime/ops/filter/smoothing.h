#pragma once

#include <cstdint>

namespace halokit {

/// The taps of a Gaussian on either side of its middle. Throws for values that cannot be used.
std::int64_t gaussian_radius(double sigma, double truncate);

}  // namespace halokit
