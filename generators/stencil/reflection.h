#pragma once

#include "generators/common/abi.h"
#include "generators/common/numbers.h"

namespace halokit::algorithms {

inline Halide::Expr is_inside(const Halide::Expr& index, const Halide::Expr& size) {
  return index >= 0 && index < size;
}

/// How a stencil's steps see beyond the edge.
struct Reflection {
  Halide::Expr border;  ///< A `BorderCode`. The constant is zero.
  Halide::Type type;
  /// A zero border is the odd extension u(-1 - k) = -u(-1 + k). Symmetric weights preserve that, so u(-1)
  /// stays zero through any number of steps. Otherwise each step must clear the border.
  bool odd;

  /// (index, sign) of the sample at `index`, which is less than `size` outside, or just 1. With a reach of 1,
  /// `nearest` is `reflect`.
  [[nodiscard]] Halide::Tuple at(const Halide::Expr& index, const Halide::Expr& size) const {
    using Halide::Expr;
    const Expr constant = border == abi::border_constant;
    const Expr gap = select(constant, 2, border == abi::border_mirror, 0, 1);
    const Expr outside = select(border == abi::border_wrap, select(index < 0, index + size, index - size),
                                select(index < 0, -gap, 2 * size - 2 + gap) - index);
    const Expr one = Halide::cast(type, 1);
    const Expr beyond = odd ? select(index == -1 || index == size, 0 * one, -one) : 0 * one;
    const Expr inside = is_inside(index, size);
    return {select(inside, Halide::likely(index), clamp(outside, 0, size - 1)),
            select(inside, Halide::likely(one), select(constant, beyond, one))};
  }
};

}  // namespace halokit::algorithms
