#pragma once

#include <vector>

#include "generators/common/definition.h"
#include "generators/common/keys.h"
#include "generators/rank/abi.h"
#include "generators/rank/network.h"

namespace halokit::definitions {

/// The first, the last, or the one at size / 2 of the samples once they are sorted; NaN if any is.
inline Expr rank_of(const std::vector<Expr>& samples, abi::Rank rank) {
  const Halide::Type type = samples.front().type();
  // The minimum is the maximum in the reverse order.
  const std::int64_t unsigned_flip = type.is_uint() ? std::int64_t{1} << (type.bits() - 1) : 0;
  const Expr flip(rank == abi::rank_minimum ? ~unsigned_flip : unsigned_flip);
  algorithms::Keys keys;
  for (const Expr& sample : samples) keys.push_back(algorithms::key_of(sample, flip, true));
  const Expr key = rank == abi::rank_median ? algorithms::sliding_medians({keys}, 1, type.is_float()).front()
                                            : algorithms::highest(keys);
  return reinterpret(type, algorithms::bits_of(type, key, flip));
}

/// out(x, y) = that rank of image(x - anchor_x + i * spacing, y - anchor_y + j), over the (i, j) where the
/// footprint, which is given row by row, is not 0.
inline Func rank_filter(const Func& image, abi::Rank rank, const std::vector<std::vector<double>>& footprint,
                        int anchor_x, int anchor_y, int spacing = 1) {
  const Var x("x"), y("y");
  std::vector<Expr> samples;
  for (int j = 0; j < std::ssize(footprint); ++j) {
    for (int i = 0; i < std::ssize(footprint[j]); ++i) {
      if (footprint[j][i] != 0) samples.push_back(image(x + (i - anchor_x) * spacing, y + j - anchor_y, _));
    }
  }
  Func out("ranked");
  out(x, y, _) = rank_of(samples, rank);
  return out;
}

}  // namespace halokit::definitions
