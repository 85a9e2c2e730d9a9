#pragma once

#include <Halide.h>

#include <array>

#include "generators/piv/gaps.h"

namespace halokit::algorithms {

using Neighbours = std::array<Halide::Expr, 8>;

/// Of the `count` least values, by a sorting network.
inline Halide::Expr median_of(Neighbours values, const Halide::Expr& count) {
  constexpr std::array<std::array<int, 2>, 18> exchanges{{{0, 1},
                                                          {2, 3},
                                                          {4, 5},
                                                          {6, 7},
                                                          {0, 2},
                                                          {1, 3},
                                                          {4, 6},
                                                          {5, 7},
                                                          {1, 2},
                                                          {5, 6},
                                                          {0, 4},
                                                          {1, 5},
                                                          {2, 6},
                                                          {3, 7},
                                                          {2, 4},
                                                          {3, 5},
                                                          {1, 2},
                                                          {3, 4}}};
  for (const auto& [low, high] : exchanges) {
    const Halide::Expr least = min(values[low], values[high]);
    values[high] = max(values[low], values[high]);
    values[low] = least;
  }
  const auto at = [&](const Halide::Expr& rank) {
    return mux(rank, {values[0], values[1], values[2], values[3], values[4]});
  };
  return (at((count - 1) / 2) + at(count / 2)) * 0.5f;
}

/// What the normalised median test compares a component with.
struct Consensus {
  Halide::Expr median, spread;
  Halide::Expr count;  ///< Of the neighbours that it comes from.
};

/// Westerweel and Scarano's test: with m the median of the 8 neighbours, a component's residual is its
/// distance from m over (the median of |neighbour - m|) + 0.1. `near(dx, dy)` gives a neighbour, or
/// `abi::unmeasured`.
template <class Near>
Consensus consensus_of(const Near& near) {
  using Halide::Expr;
  constexpr float noise_pixels = 0.1f;
  Neighbours values;
  Expr count = 0;
  for (int index = 0; const int place : {0, 1, 2, 3, 5, 6, 7, 8}) {
    const auto at = [&](int steps) { return near(steps * (place % 3 - 1), steps * (place / 3 - 1)); };
    // With neighbours on one side only, any gradient would fail, so a missing neighbour is extrapolated
    // linearly from the two vectors on the other side.
    values[index] = select(is_measured(at(1)), at(1), is_measured(max(at(-1), at(-2))),
                           3 * at(-1) - 2 * at(-2), abi::unmeasured);
    count += select(is_measured(values[index++]), 1, 0);
  }
  const Expr median = median_of(values, count);
  for (Expr& value : values) value = abs(value - median);
  return {median, median_of(values, count) + noise_pixels, count};
}

}  // namespace halokit::algorithms
