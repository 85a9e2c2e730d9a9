#pragma once

#include <optional>

#include "generators/filter/banded_sum.h"
#include "generators/filter/sum_arithmetic.h"
#include "generators/filter/tiles.h"

namespace halokit::algorithms {

/// What one pass of a filter is given besides its taps.
struct Pass {
  Source source;
  Border border;
  Halide::Expr left;  ///< The source sample under the first tap of the first output.
  Halide::Expr top;
  Halide::Func earlier;     ///< The output of earlier passes over other parts of the kernel.
  Halide::Expr accumulate;  ///< Whether to add it, which only an output of floats can.
  Halide::Expr out_width;
  Halide::Expr out_height;
  std::optional<Tiling> tiling;
};

/// The stages that every filter begins and ends with.
struct PassStages {
  Extension extension;
  std::optional<Tiling> tiling;
  Halide::Func image;  ///< `extension.image`, split by tile if there is a tiling.
  Halide::Func output{"filtered"};

  PassStages(const Pass& pass, Halide::Type type)
      : extension(extend(pass.source, pass.border, pass.left, pass.top, type)),
        tiling(pass.tiling),
        image(tiling ? split_by_tile(extension, *tiling) : extension.image) {}

  /// Gives `sum` a last update, which adds the earlier passes if there were any, and makes it the output.
  void finish(const Pass& pass, Halide::Func& sum) {
    const Halide::Var u("u"), y("y");
    const Halide::Type out = pass.earlier.type();
    if (out.is_float()) {
      const Halide::RDom once(0, select(pass.accumulate, 1, 0), "once");
      sum(sum.args()) += pass.earlier(
          pass.source.at({clamp(u, 0, pass.out_width - 1), clamp(y + once, 0, pass.out_height - 1)}));
    }
    const std::vector<Halide::Expr> tiled =
        tiling ? std::vector<Halide::Expr>{u, y, u / tiling->width, y / tiling->height}
               : std::vector<Halide::Expr>{u, y};
    output(pass.source.with_batch({u, y})) = sample_of_sum(out, sum(pass.source.at(tiled)));
  }
};

}  // namespace halokit::algorithms
