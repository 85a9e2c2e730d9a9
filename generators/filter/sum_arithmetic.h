#pragma once

#include <functional>

#include "generators/common/numbers.h"
#include "generators/filter/abi.h"

namespace halokit::algorithms {

/// The type of a filter's taps and sums, where its output has the type `out`.
inline Halide::Type sum_type(abi::Sums sums, Halide::Type out) {
  if (sums == abi::sums_whole) return Halide::Int(16);
  if (sums == abi::sums_fixed_point) return Halide::UInt(16);
  return Halide::Float(out.bits() == 64 ? 64 : 32);
}

/// A sum as a sample of `type`. A float that becomes an integer must be finite and fit 32 bits.
inline Halide::Expr sample_of_sum(Halide::Type type, const Halide::Expr& sum) {
  if (type.is_float()) return Halide::cast(type, sum);
  return saturating_cast(type, sum.type().is_float() ? Halide::cast<int>(round(sum)) : sum);
}

using Sequence = std::function<Halide::Expr(Halide::Expr)>;

/// The taps along one axis of a separable filter.
struct Factor {
  Sequence tap;
  Halide::Expr length;
};

/// The sum over j of tap(j) * sample(j), as `start` plus term(j) for j from 0 to `terms` - 1.
struct Series {
  Halide::Expr start;
  Halide::Expr terms;
  Sequence term;
};

inline Series plain_series(const Factor& factor, const Sequence& sample) {
  return {factor.tap(0) * sample(0), factor.length - 1,
          [=](const Halide::Expr& j) { return factor.tap(j + 1) * sample(j + 1); }};
}

/// For symmetric taps in the form of `abi::sums_fixed_point`. `mean` takes two samples to their mean with 8
/// binary places, which the sum has too.
inline Series fixed_point_series(const Factor& factor, const Sequence& sample,
                                 const std::function<Halide::Expr(Halide::Expr, Halide::Expr)>& mean) {
  const auto weigh = [=](const Halide::Expr& first, const Halide::Expr& last) {
    const Halide::Expr samples = mean(sample(first), sample(last));
    return Halide::cast<std::uint16_t>(widening_mul(samples, factor.tap(first)) >> 16);
  };
  const Halide::Expr middle = factor.length / 2;
  return {weigh(middle, middle), middle,
          [=](const Halide::Expr& j) { return weigh(j, factor.length - 1 - j); }};
}

}  // namespace halokit::algorithms
