#pragma once

#include <array>

#include "generators/piv/gaps.h"

namespace halokit::algorithms {

struct DeformStages {
  Halide::Func place{"place"};  ///< The first tap's column and row, both fractions, and 0 if all are inside.
  Halide::Func weights{"row_weights"};  ///< (x, y, tap, plane)
  Halide::Func columns{"tap_columns"};  ///< (tap, x, y, plane): each column of taps, blended.
  Halide::Func output{"deformed"};
};

/// The weights of four samples in a cubic B-spline, at `t` of the way between the middle two.
inline std::array<Halide::Expr, 4> spline_weights(const Halide::Expr& t) {
  const Halide::Expr rest = 1 - t;
  const auto outer = [](const Halide::Expr& near) { return near * near * near * (1 / 6.0f); };
  const auto inner = [](const Halide::Expr& far) { return far * far * (far * 0.5f - 1) + 2 / 3.0f; };
  return {outer(rest), inner(t), inner(rest), outer(t)};
}

/// output(x, y, plane) = the frame at (x, y) + share * field(x, y), or NaN where a tap would lie outside it.
/// The share is `first_share` for the first frame of a pair, and 1 more for the second.
///
/// The spline smooths, where an interpolating one would not. That damps the frequencies whose phase any short
/// kernel gets wrong, which matters far more to a correlation peak than sharpness does.
inline DeformStages deform(const Halide::Func& frames, const Halide::Expr& width, const Halide::Expr& height,
                           const Halide::Func& field, const Halide::Expr& first_share) {
  using Halide::cast;
  using Halide::Expr;
  const Halide::Var x("x"), y("y"), plane("plane"), tap("tap");
  DeformStages stages;
  const auto shift = [&](int axis) {
    constexpr float furthest = 1e6f;
    return clamp((first_share + cast<float>(plane % 2)) * field(x, y, plane / 2 * 2 + axis), -furthest,
                 furthest);
  };
  const Expr left = x + cast<int>(floor(shift(0))) - 1;
  const Expr top = y + cast<int>(floor(shift(1))) - 1;
  const Expr kept_left = clamp(left, 0, width - 4);
  const Expr kept_top = clamp(top, 0, height - 4);
  stages.place(x, y, plane) = {kept_left, kept_top, shift(0) - floor(shift(0)), shift(1) - floor(shift(1)),
                               (left ^ kept_left) | (top ^ kept_top)};
  const Halide::Tuple place = stages.place(x, y, plane);

  const auto down = spline_weights(place[3]);
  stages.weights(x, y, tap, plane) = mux(tap, {down[0], down[1], down[2], down[3]});
  const Expr column = unsafe_promise_clamped(place[0], 0, width - 4) + tap;
  const Expr first_row = unsafe_promise_clamped(place[1], 0, height - 4);
  Expr blended = 0.0f;
  for (int k = 0; k < 4; ++k)
    blended += stages.weights(x, y, k, plane) * frames(column, first_row + k, plane);
  stages.columns(tap, x, y, plane) = blended;

  const auto across = spline_weights(place[2]);
  Expr value = 0.0f;
  for (int k = 0; k < 4; ++k) value += across[k] * stages.columns(k, x, y, plane);
  stages.output(x, y, plane) = or_nan(place[4] == 0, value);
  return stages;
}

}  // namespace halokit::algorithms
