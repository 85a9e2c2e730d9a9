#pragma once

#include <array>
#include <string>
#include <vector>

#include "generators/pointwise/abi.h"
#include "generators/stencil/frame.h"
#include "generators/stencil/reflection.h"

namespace halokit::algorithms {

/// A step is u = weights correlated with u + source_scale * source.
struct Stencil {
  Halide::Func image;  ///< (x, y, plane), as is the source.
  Halide::Func source;
  Halide::Expr width;
  Halide::Expr height;
  Halide::Expr border;  ///< A `BorderCode`. The constant is zero.
  Halide::Expr source_scale;
  std::array<Halide::Expr, 9> weights;  ///< Row by row.
  /// 9: any weights. 5: the four neighbours are weighted alike and the corners not at all. 4: nor the centre.
  int taps = 9;
  bool holds = false;  ///< A cell keeps its value where the source is `abi::fixed_mark`. The scale is then 1.
};

struct StencilStages {
  Halide::Func row{"row"};               ///< (the image's row that stands at y, its sign)
  Halide::Func source{"source_term"};    ///< Extended and scaled.
  std::vector<Halide::Func> states{};    ///< The extended image, then the result of each step.
  std::vector<Halide::Func> sideways{};  ///< All that reads a neighbouring column, apart from the states.
  Halide::Func output{"stepped"};
  Halide::RDom cells{};  ///< The loops that copy tiles to the output, if the steps are tiled.
};

namespace stencil_detail {

/// Any weights. In a reflection of the image they are reflected too, and a constant border is cleared anew.
inline Halide::Expr weighted_sum(const Stencil& stencil, const Frame& frame,
                                 const std::array<Halide::Func, 3>& columns) {
  using Halide::Expr;
  const Expr reflects = stencil.border != abi::border_wrap;
  const Expr inside_x = is_inside(frame.x(), stencil.width);
  const Expr inside_y = is_inside(frame.y(), stencil.height);
  Expr sum;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      const Expr weight = select(inside_y || !reflects, stencil.weights.at(4 + 3 * dy + dx),
                                 stencil.weights.at(4 - 3 * dy + dx));
      Expr sample = frame.neighbour(columns.at(1 + dx), 0, dy);
      if (dx != 0)
        sample =
            select(inside_x || !reflects, Halide::likely(sample), frame.neighbour(columns.at(1 - dx), 0, dy));
      sum = sum.defined() ? sum + weight * sample : weight * sample;
    }
  }
  const Expr kept = stencil.border != abi::border_constant;
  return select(inside_y || kept, select(inside_x || kept, Halide::likely(sum), 0), 0);
}

}  // namespace stencil_detail

/// `depth` steps of the stencil, which must be 1 or less than both sides. The border is applied once: the
/// steps run on the extended image in a way that keeps it an extension. Tiles must overlap by `depth`.
inline StencilStages iterate_stencil(const Stencil& stencil, int depth, const LaneTiling& tiling = {}) {
  using namespace stencil_detail;
  using Halide::Expr;
  using Halide::Func;
  StencilStages stages;
  const Frame frame(tiling, stencil.width, stencil.height);
  const std::vector<Halide::Var> here = frame.vars();

  const Reflection reflection{stencil.border, stencil.image.type(), stencil.taps != 9};
  stages.row(frame.row_vars()) = reflection.at(frame.y(), stencil.height);
  const Halide::Tuple row = stages.row(frame.row_vars());
  const Halide::Tuple column = reflection.at(frame.x(), stencil.width);
  const auto extended = [&](const Func& samples, const Expr& scale) {
    return samples(unsafe_promise_clamped(column[0], 0, stencil.width - 1),
                   unsafe_promise_clamped(row[0], 0, stencil.height - 1), here.back()) *
           (column[1] * scale * row[1]);
  };
  stages.source(here) = extended(stencil.source, stencil.source_scale);
  stages.states.emplace_back("state_0");
  stages.states.back()(here) = extended(stencil.image, 1);

  for (int step = 1; step <= depth; ++step) {
    const Func state = stages.states.back();
    Expr value = stages.source(here);
    if (stencil.taps == 9) {
      Func left("left_" + std::to_string(step));
      Func right("right_" + std::to_string(step));
      left(here) = frame.neighbour(state, -1, 0);
      right(here) = frame.neighbour(state, 1, 0);
      stages.sideways.insert(stages.sideways.end(), {left, right});
      value += weighted_sum(stencil, frame, {left, state, right});
    } else {
      // With pair(x, y) = u(x - 1, y) + u(x, y - 1), the four neighbours sum to
      // pair(x, y) + pair(x + 1, y + 1): two additions, not three.
      Func& pair = stages.sideways.emplace_back("pair_" + std::to_string(step));
      pair(here) = frame.neighbour(state, -1, 0) + frame.neighbour(state, 0, -1);
      value += stencil.weights[1] * (pair(here) + frame.neighbour(pair, 1, 1));
      if (stencil.taps == 5) value += stencil.weights[4] * state(here);
    }
    if (stencil.holds) {
      const Expr mark = Halide::cast(value.type(), Expr(abi::fixed_mark(value.type().bits())));
      value = select(abs(stages.source(here)) == mark, state(here), value);
    }
    stages.states.emplace_back("state_" + std::to_string(step))(here) = value;
  }
  stages.cells = frame.assemble(stages.output, stages.states.back());
  return stages;
}

}  // namespace halokit::algorithms
