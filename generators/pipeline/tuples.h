#pragma once

#include <Halide.h>

namespace halokit::algorithms {

/// The values of a Func at one place. Halide's own conversion refuses a Func that has only one.
inline Halide::Tuple tuple_of(const Halide::FuncRef& place) {
  return place.size() == 1 ? Halide::Tuple(Halide::Expr(place)) : Halide::Tuple(place);
}

}  // namespace halokit::algorithms
