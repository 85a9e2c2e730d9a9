#pragma once

#include <Halide.h>

#include <array>

namespace halokit::algorithms {

/// Evenly spaced nodes along one axis.
struct NodeAxis {
  Halide::Expr count;
  Halide::Expr first;  ///< Where the first lies.
  Halide::Expr per_pixel;
};

/// Catmull-Rom's cubic through node(index) at `place`. Beyond the nodes it goes on linearly.
template <class Node>
Halide::Expr between_nodes(const NodeAxis& axis, const Halide::Expr& place, const Node& node) {
  using Halide::Expr;
  const Expr at = (Halide::cast<float>(place) - axis.first) * axis.per_pixel;
  const Expr cell = clamp(Halide::cast<int>(floor(at)), 0, max(axis.count - 2, 0));
  const Expr along = at - Halide::cast<float>(cell), within = clamp(along, 0.0f, 1.0f);
  // The weights of the second differences at the cell's two ends.
  const Expr bulge = 0.5f * within * (within - 1);
  const Expr before = select(cell > 0, bulge * (1 - within), 0.0f),
             after = select(cell + 2 < axis.count, bulge * within, 0.0f);
  const std::array<Expr, 4> weights{before, 1 - along - 2 * before + after, along + before - 2 * after,
                                    after};
  Expr value = 0.0f;
  for (int k = 0; k < 4; ++k) value += weights[k] * node(clamp(cell + k - 1, 0, max(axis.count - 1, 0)));
  return value;
}

/// output(x, y, plane) is `nodes` interpolated along x, or else along y.
inline Halide::Func interpolate_nodes(const Halide::Func& nodes, const NodeAxis& axis, bool along_y) {
  const Halide::Var x("x"), y("y"), plane("plane");
  Halide::Func output("interpolated");
  output(x, y, plane) = between_nodes(axis, along_y ? y : x, [&](const Halide::Expr& index) -> Halide::Expr {
    return along_y ? nodes(x, index, plane) : nodes(index, y, plane);
  });
  return output;
}

}  // namespace halokit::algorithms
