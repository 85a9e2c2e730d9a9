#pragma once

#include "generators/common/numbers.h"
#include "generators/pointwise/abi.h"

namespace halokit::algorithms {

/// One of the operations of `abi::Combination`, on floats of one type.
inline Halide::Expr combine(abi::Combination operation, const Halide::Expr& a, const Halide::Expr& b,
                            const Halide::Expr& first, const Halide::Expr& second) {
  using Halide::Expr;
  const Halide::Type type = a.type();
  const Expr zero = Halide::cast(type, 0), one = Halide::cast(type, 1), mark(abi::fixed_mark(type.bits()));
  // Fast-math would take a choice between floats, one of which is NaN, for no choice at all.
  const auto choose = [&](const Expr& test, const Expr& yes_bits, const Expr& no) {
    return reinterpret(type, select(test, yes_bits, reinterpret(yes_bits.type(), no)));
  };
  const Expr nan_bits = infinity_bits(type) | (infinity_bits(type) >> 1);
  switch (operation) {
    case abi::combine_sum: return strict_float(a + b);
    case abi::combine_difference: return strict_float(a - b);
    case abi::combine_product: return a * b;
    case abi::combine_magnitude: return abs(a);
    case abi::combine_ratio: return max(b, zero) / max(a, first);
    case abi::combine_update: return select(a * b > first * abi::least_estimate, a * b, zero);
    case abi::combine_known:
      return choose(has_nan_bits(a), cast(nan_bits.type(), 0), strict_float(a - first));
    case abi::combine_presence: return select(has_nan_bits(a), zero, one);
    case abi::combine_mean: return choose(abs(b) <= first, nan_bits, strict_float(a * (second / b)));
    case abi::combine_mark: return select(b != zero, cast(type, mark), a * first);
    case abi::combine_unmark: break;
  }
  return select(a == cast(type, mark), b, a);
}

}  // namespace halokit::algorithms
