#pragma once

#include "generators/common/numbers.h"
#include "generators/piv/abi.h"

namespace halokit::algorithms {

// These select bits, not floats: fast-math could move arithmetic before a select and let a NaN through.

inline Halide::Expr or_else(const Halide::Expr& counts, const Halide::Expr& value, float otherwise) {
  return Halide::reinterpret<float>(
      select(counts, Halide::reinterpret<int>(value), Halide::reinterpret<int>(Halide::Expr(otherwise))));
}

inline Halide::Expr or_nan(const Halide::Expr& counts, const Halide::Expr& value) {
  return Halide::reinterpret<float>(select(counts, Halide::reinterpret<int>(value), 0x7fc00000));
}

inline Halide::Expr is_measured(const Halide::Expr& component) { return component < abi::unmeasured / 2; }

}  // namespace halokit::algorithms
