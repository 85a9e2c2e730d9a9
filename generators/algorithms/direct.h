#pragma once

#include "algorithms/banded_sum.h"
#include "algorithms/extend.h"

namespace halokit::algorithms {

/// What one pass of a filter is given besides its taps.
struct Pass {
  Source source;
  Border border;
  Halide::Expr left;  ///< The source sample under the first tap of the first output.
  Halide::Expr top;
  Halide::Func earlier;     ///< The output of earlier passes over other parts of the kernel.
  Halide::Expr accumulate;  ///< Whether to add it.
  Halide::Expr out_width;
  Halide::Expr out_height;
};

struct DirectStages {
  Extension extension;
  BandedSum products;
  Halide::Func output{"correlated"};
};

/// output(u, y) = sum over (i, j) of tap(i, j) * extended(left + u + i * channels, top + y + j).
inline DirectStages correlate_directly(const Pass& pass, const Taps& taps, Banding banding) {
  const Halide::Var u("u");
  const Halide::Var y("y");
  DirectStages stages;
  stages.extension = extend(pass.source, pass.border, pass.left, pass.top, taps.values.type());
  stages.products = banded_sum("sum", stages.extension.image, taps, banding);
  add_earlier_pass(stages.products.sum, pass.earlier, pass.accumulate, pass.out_width, pass.out_height);
  stages.output(u, y) = stages.products.sum(u, y);
  return stages;
}

}  // namespace halokit::algorithms
