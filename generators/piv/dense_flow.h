#pragma once

#include <array>

#include "generators/piv/gaps.h"
#include "generators/piv/nodes.h"

/// One step toward a displacement at every pixel, by Lucas and Kanade's method. Between these stages, the
/// runtime smooths the field, deforms the frames by it, and blurs the terms. Each gives records (x, y, field,
/// pair).
namespace halokit::algorithms {

/// The fields of `abi::FlowTerm`; 0 where a pixel or a neighbour is not finite.
inline Halide::Func flow_terms(const Halide::Func& deformed, const Halide::Expr& width,
                               const Halide::Expr& height) {
  using Halide::Expr;
  const Halide::Var x("x"), y("y"), field("field"), pair("pair");
  // The deformed frames are NaN around their edges, so it does not matter what lies beyond.
  const auto both = [&](const Expr& column, const Expr& row) {
    return deformed(column, clamp(row, 0, height - 1), 2 * pair) +
           deformed(column, clamp(row, 0, height - 1), 2 * pair + 1);
  };
  std::array<Expr, 3> parts{(both(x + 1, y) - both(x - 1, y)) / 4, (both(x, y + 1) - both(x, y - 1)) / 4,
                            deformed(x, y, 2 * pair) - deformed(x, y, 2 * pair + 1)};
  const Expr counts = x > 0 && x < width - 1 && has_finite_bits(parts[0]) && has_finite_bits(parts[1]) &&
                      has_finite_bits(parts[2]);
  for (Expr& part : parts) part = or_else(counts, part, 0);
  const auto& [gx, gy, t] = parts;
  Halide::Func terms("flow_terms");
  terms(x, y, field, pair) = mux(field, {gx * gx, gx * gy, gy * gy, gx * t, gy * t, t * t});
  return terms;
}

/// The 2x2 system of the blurred terms at a pixel. It is damped by the frames' own mismatch, so that the
/// field stays smooth where there is noise or little texture.
struct FlowSystem {
  FlowSystem(const Halide::Func& terms, const Halide::Var& x, const Halide::Var& y, const Halide::Var& pair) {
    constexpr float damping_of_mismatch = 1.5f, least_damping = 1e-4f;
    const auto term = [&](int which) -> Halide::Expr { return terms(x, y, which, pair); };
    mismatch = max(term(abi::term_tt), 0.0f) + least_damping;
    const Halide::Expr damping = damping_of_mismatch * mismatch, xy = term(abi::term_xy);
    const Halide::Expr xx = term(abi::term_xx) + damping, yy = term(abi::term_yy) + damping;
    const Halide::Expr determinant = max(xx * yy - xy * xy, damping * damping);
    step = {(yy * term(abi::term_xt) - xy * term(abi::term_yt)) / determinant,
            (xx * term(abi::term_yt) - xy * term(abi::term_xt)) / determinant};
    variance = mismatch * (xx + yy) / determinant;
  }

  Halide::Expr mismatch;
  std::array<Halide::Expr, 2> step;
  Halide::Expr variance;  ///< Of the step's length, if it came from one pixel.
};

/// The field after one step, of at most a pixel each way.
inline Halide::Func flow_step(const Halide::Func& terms, const Halide::Func& smoothed) {
  const Halide::Var x("x"), y("y"), field("field"), pair("pair");
  const FlowSystem system(terms, x, y, pair);
  Halide::Func stepped("flow_step");
  stepped(x, y, field, pair) = smoothed(x, y, 2 * pair + field) +
                               clamp(select(field == 0, system.step[0], system.step[1]), -1.0f, 1.0f);
  return stepped;
}

/// The fields of `abi::PixelField`, of which the first three are multiplied by `factors`. A pixel has the
/// quality and the status of the nearest of the windows' `vectors`, but is masked only if it is itself.
inline Halide::Func flow_result(const Halide::Func& terms, const Halide::Func& flow,
                                const Halide::Func& frames, const Halide::Func& vectors,
                                const std::array<NodeAxis, 2>& windows,
                                const std::array<Halide::Expr, 3>& factors) {
  using Halide::Expr;
  const Halide::Var x("x"), y("y"), field("field"), pair("pair");
  const auto nearest = [&](int axis, const Expr& place) {
    return clamp(Halide::cast<int>((place - windows[axis].first) * windows[axis].per_pixel + 0.5f), 0,
                 max(windows[axis].count - 1, 0));
  };
  const auto of_window = [&](int which) -> Expr {
    return vectors(nearest(0, x), nearest(1, y), which, pair);
  };
  const Expr counts = has_finite_bits(frames(x, y, 2 * pair)) && has_finite_bits(frames(x, y, 2 * pair + 1));
  const Expr inherited = Halide::cast<int>(of_window(abi::vector_status));
  const Expr status =
      select(!counts, abi::status_masked, inherited == abi::status_masked, abi::status_outlier, inherited);
  const Expr has_vector =
      counts && (inherited == abi::status_masked || has_finite_bits(of_window(abi::vector_u)));
  Halide::Func result("flow_result");
  result(x, y, field, pair) =
      mux(field, {or_nan(has_vector, factors[0] * flow(x, y, 2 * pair)),
                  or_nan(has_vector, factors[1] * flow(x, y, 2 * pair + 1)),
                  or_nan(status == abi::status_ok, factors[2] * sqrt(FlowSystem(terms, x, y, pair).variance)),
                  or_nan(counts, of_window(abi::vector_quality)), Halide::cast<float>(status)});
  return result;
}

}  // namespace halokit::algorithms
