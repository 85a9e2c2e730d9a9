#pragma once

#include "halokit/piv.h"
#include "support/grid.h"

namespace halokit::reference {

/// One pass over the window of `shape` at `corner`, by plain sums: u, v and the quality. The correlation
/// wraps around after `period` lags. Pixels that are NaN in either frame are left out.
PivVector interrogate(const test::Grid& a, const test::Grid& b, Offset corner, Shape shape, Shape period);

}  // namespace halokit::reference
