#pragma once

#include <array>

#include "halokit/rotate.h"

namespace halokit {

/// The 3x3 scores around a peak, row by row. NaN where there is none.
using Neighbourhood = std::array<double, 9>;

/// How far the summit of the quadratic through the scores lies from their centre. It is 0 along an axis on
/// which a neighbour is missing.
Point summit_of(const Neighbourhood& scores);

}  // namespace halokit
