#pragma once

#include "support/grid.h"

namespace halokit::reference {

/// Pearson's correlation in two passes, for each place of the template. A flat window gives 0. Without a
/// mask, pass ones.
test::Grid match(const test::Grid& image, const test::Grid& pattern, const test::Grid& mask);

}  // namespace halokit::reference
