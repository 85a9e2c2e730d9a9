#pragma once

#include <cstdint>
#include <vector>

#include "core/axes.h"
#include "halokit/convolve.h"

namespace halokit {

/// The taps of a Gaussian on either side of its middle. Throws for values that cannot be used.
std::int64_t gaussian_radius(double sigma, double truncate);

/// In correlation order.
std::vector<double> gaussian_taps(double sigma, int order, double truncate);

/// `size`, if a box can have it.
std::int64_t box_length(std::int64_t size);
std::vector<double> box_taps(std::int64_t size);

/// Taps that reach far beyond the image are added to those that meet the same samples.
std::vector<double> folded_taps(std::vector<double> taps, std::int64_t image, const ConvolveOptions& options);

/// Throws if taps whose magnitudes have that sum would overflow.
void check_weight(double weight, DType sums);

}  // namespace halokit
