#pragma once

#include "halokit/convolve.h"
#include "support/grid.h"

namespace halokit::test {

/// The sample at any position, found by walking back into the image one reflection or period at a time.
double extended_at(const Grid& image, std::int64_t y, std::int64_t x, std::int64_t c, Border border,
                   double fill);

struct Sums {
  Grid values;
  Grid magnitudes;  ///< The same sums of absolute values, which scale the error bound.
};

Sums reference_convolve(const Grid& image, const Grid& kernel, const ConvolveOptions& options,
                        bool correlation);

}  // namespace halokit::test
