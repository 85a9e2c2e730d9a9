#pragma once

#include "generators/common/numbers.h"
#include "generators/match/abi.h"

namespace halokit::algorithms {

/// Pearson's correlation from the `abi::Moment`s of each window, which are (x, y, moment) in float64. It is
/// NaN for fewer than `least_pairs` or a moment that is not finite, and 0 where a spread is within its
/// `noise`.
inline Halide::Func score_overlaps(const Halide::Func& moments, const Halide::Expr& least_pairs,
                                   const Halide::Expr& noise_a, const Halide::Expr& noise_b) {
  using Halide::Expr;
  const Halide::Var x("x"), y("y");
  const auto moment = [&](abi::Moment which) -> Expr { return moments(x, y, int{which}); };
  const Expr pairs = round(moment(abi::moment_pairs)), share = 1 / max(pairs, 1);
  const Expr a = moment(abi::moment_a), b = moment(abi::moment_b);
  const Expr spread_a = moment(abi::moment_aa) - a * a * share,
             spread_b = moment(abi::moment_bb) - b * b * share;
  const Expr flat = spread_a <= max(noise_a, moment(abi::moment_aa) * Expr(0x1p-36)) || spread_b <= noise_b;
  const Expr ratio = (moment(abi::moment_ab) - a * b * share) / (sqrt(spread_a) * sqrt(spread_b));
  const Expr score = select(flat, 0.0f, clamp(Halide::cast<float>(ratio), -1.0f, 1.0f));
  Halide::Func scores("scores");
  scores(x, y) =
      Halide::reinterpret<float>(select(pairs < least_pairs || !has_finite_bits(moment(abi::moment_aa)),
                                        0x7fc00000, Halide::reinterpret<int>(score)));
  return scores;
}

}  // namespace halokit::algorithms
