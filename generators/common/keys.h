#pragma once

#include "generators/common/numbers.h"

/// A key is a signed integer that has the size and the order of a sample. Comparing keys is exact under
/// fast-math too, and one kernel serves signed and unsigned samples, and minima and maxima.
namespace halokit::algorithms {

inline Halide::Type key_type(Halide::Type sample) { return Halide::Int(sample.bits()); }

/// The bits of a negative float rise as it falls. This is its own inverse.
inline Halide::Expr in_float_order(const Halide::Expr& bits) {
  return bits ^ ((bits >> (bits.type().bits() - 1)) & bits.type().max());
}

/// `flip` has the sign bit for unsigned samples, and the opposite of that, or of 0, to reverse the order. A
/// NaN gets the highest key or the lowest, which no number has.
inline Halide::Expr key_of(const Halide::Expr& sample, const Halide::Expr& flip,
                           const Halide::Expr& nan_is_highest) {
  const Halide::Type type = key_type(sample.type());
  const Halide::Expr bits = reinterpret(type, sample);
  if (!sample.type().is_float()) return bits ^ cast(type, flip);
  return select(has_nan_bits(sample), select(nan_is_highest, type.max(), type.min()),
                in_float_order(bits) ^ cast(type, flip));
}

/// The bits of the sample that has that key.
inline Halide::Expr bits_of(Halide::Type sample, const Halide::Expr& key, const Halide::Expr& flip) {
  const Halide::Expr bits = key ^ cast(key.type(), flip);
  return sample.is_float() ? in_float_order(bits) : bits;
}

}  // namespace halokit::algorithms
