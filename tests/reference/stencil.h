#pragma once

#include "halokit/border.h"
#include "support/grid.h"

namespace halokit::test {

struct Iterate {
  Grid values;
  double largest = 0;  ///< The largest magnitude in the source and in any step, which scales the error bound.
  double change = 0;   ///< The 2-norm of what one more step would change.
};

/// The plain loop. The cells where `fixed` is not zero keep their values.
Iterate reference_stencil(const Grid& image, const Grid& weights, const Grid& source, Border border,
                          std::int64_t steps, const Grid* fixed = nullptr);

Grid reference_edges(const Grid& image);
Iterate reference_jacobi(const Grid& edges, const Grid& start, std::int64_t steps);

double norm(const Grid& grid);
double largest_magnitude(const Grid& grid);

}  // namespace halokit::test
