#pragma once

#include <utility>

#include "halokit/fir.h"
#include "support/grid.h"

namespace halokit::test {

/// The filtered signals, and for each output the sum of its terms' magnitudes.
std::pair<Grid, Grid> reference_fir(const Grid& signals, const Grid& taps, const FirOptions& options);

}  // namespace halokit::test
