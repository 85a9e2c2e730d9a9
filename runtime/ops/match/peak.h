#pragma once

#include <array>

#include "generators/match/abi.h"
#include "halokit/convolve.h"
#include "halokit/rotate.h"

namespace halokit {

/// The scores in a square around a peak, row by row. NaN where there is none.
using Neighbourhood = decltype(abi::StripSummary::scores);

/// The score that lies so far from the peak.
inline double score_at(const Neighbourhood& scores, int x, int y) {
  return scores[scores.size() / 2 + static_cast<std::ptrdiff_t>(y * abi::peak_side + x)];
}

struct Summit {
  Point place;  ///< From the peak.
  double score;
};

/// The top of a smooth surface through the scores. It is at 0 along an axis on which a neighbour is missing.
///
/// A fit to the nearest scores alone is drawn toward whole pixels, by up to a tenth of one. So at each place
/// the surface is the quartic that fits all the scores best under a Gaussian around that place.
/// Scores past `reach` are left out.
Summit fit_summit(const Neighbourhood& scores, Offset reach = {abi::peak_side, abi::peak_side});

/// Its place, for Pearson's correlations with a template of that shape.
Point summit_of(const Neighbourhood& scores, Shape pattern);

}  // namespace halokit
