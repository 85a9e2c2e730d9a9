#pragma once

#include <utility>

#include "halokit/resample.h"
#include "support/grid.h"

namespace halokit::test {

/// The resampled signals, and for each output the sum of its terms' magnitudes. The ratio is in lowest terms.
std::pair<Grid, Grid> reference_resample(const Grid& signals, Ratio ratio, const Grid& taps);

/// The difference equation of each section in turn, in extended precision.
Grid reference_iir(Grid signals, const Grid& sections);

}  // namespace halokit::test
