#pragma once

#include "generators/piv/definition.h"
#include "generators/piv/validate.h"

namespace halokit::algorithms {

struct VectorStages {
  Halide::Func data_sums{"data_sums"};  ///< (i, j, pair): the weight of a window's pixels, and its moments.
  Halide::Func vector{"vector"}, vectors{"vectors"};
};

/// The standard error of a vector's length, as a model that was fitted to generated particle images. Its main
/// term is the Cramer-Rao form: the noise, for which 1 - correlation stands, over the texture's squared
/// gradients, of which there are more the more `pixels` there are and the narrower the peak is. The others
/// are the errors of the peak's fit, which grow with the lag, and of interpolation.
inline Halide::Expr uncertainty_of(const Halide::Expr& correlation, const Halide::Expr& spread,
                                   const Halide::Expr& lag_squared, const Halide::Expr& pixels) {
  constexpr float of_noise = 15.5f, of_lag = 2.2f, of_interpolation = 0.0105f;
  const Halide::Expr rho = max(correlation, 0.1f);
  return sqrt(clamp(spread, 0.2f, 50.0f) *
                  (of_noise * (1 - rho) / (rho * rho * rho) + of_lag * min(lag_squared, 1.0f)) /
                  max(pixels, 1.0f) +
              of_interpolation * of_interpolation);
}

/// vectors(i, j, field, pair) has the fields of `abi::VectorField`. `deformed` are the frames that were
/// correlated with that `taper`, and `worth` is how many independent pixels one of them stands for.
inline VectorStages describe_vectors(const Measured& measured, const Halide::Func& tested,
                                     const Halide::Func& filled, const Halide::Func& deformed,
                                     const Halide::Expr& taper, const Halide::Expr& worth) {
  using Halide::Expr;
  const Halide::Var i("i"), j("j"), pair("pair");
  const MeasuredWindow window(measured, i, j, pair);
  const Expr has_data = window.status() <= abi::status_outlier;
  VectorStages stages;

  // A vector beside a mask stands at the centroid of its data.
  Halide::RDom pixel(0, measured.window[0], 0, measured.window[1], "pixel");
  const Expr x = clamp(i, 0, measured.columns - 1) * measured.step[0] + pixel.x,
             y = j * measured.step[1] + pixel.y;
  pixel.where(has_data && window.share() < 0.9999f);
  const Expr root = definitions::window_weight(pixel.x, measured.window[0], taper) *
                    definitions::window_weight(pixel.y, measured.window[1], taper);
  const Expr weight =
      select(has_finite_bits(deformed(x, y, 2 * pair)) && has_finite_bits(deformed(x, y, 2 * pair + 1)),
             root * root, 0.0f);
  stages.data_sums(i, j, pair) = {0.0f, 0.0f, 0.0f};
  stages.data_sums(i, j, pair) += Halide::Tuple(weight, weight * (pixel.x - measured.centre(0, 0)),
                                                weight * (pixel.y - measured.centre(1, 0)));
  const Halide::Tuple sums = stages.data_sums(i, j, pair);
  const std::array<Expr, 2> offset{sums[1] / max(sums[0], 1e-6f), sums[2] / max(sums[0], 1e-6f)};

  const Expr is_ok = is_measured(tested(i, j, abi::tested_u, pair)),
             has_peak = window.status() == abi::status_ok || is_ok;
  const auto of_chosen = [&](const auto& property) {
    return select(tested(i, j, abi::tested_peak, pair) > 0, property(1), property(0));
  };
  std::vector<Expr> fields(abi::vector_fields);
  for (const int axis : {0, 1}) {
    const Expr here = measured.predicted(measured.centre(0, i) + offset[0], measured.centre(1, j) + offset[1],
                                         2 * pair + axis);
    const Expr replacement = filled(i, j, axis, pair);
    fields[abi::vector_x + axis] = offset[axis];
    fields[abi::vector_u + axis] = or_nan(
        has_data && is_measured(replacement),
        select(is_ok, here + of_chosen([&](int rank) { return window.lag(rank, axis); }), replacement));
    fields[abi::vector_raw_u + axis] = or_nan(window.status() == abi::status_ok, here + window.lag(0, axis));
  }
  fields[abi::vector_quality] = or_nan(has_peak, of_chosen([&](int rank) { return window.quality(rank); }));
  fields[abi::vector_status] =
      Halide::cast<float>(select(is_ok, abi::status_ok, max(window.status(), abi::status_outlier)));
  const Expr correlation = of_chosen([&](int rank) { return window.correlation(rank); });
  fields[abi::vector_correlation] = or_nan(has_peak, correlation);
  const Expr lag_squared = of_chosen([&](int rank) {
    return window.lag(rank, 0) * window.lag(rank, 0) + window.lag(rank, 1) * window.lag(rank, 1);
  });
  fields[abi::vector_uncertainty] =
      or_nan(is_ok, uncertainty_of(correlation, of_chosen([&](int rank) { return window.spread(rank); }),
                                   lag_squared, window.pixels() * worth));
  define_records(stages.vectors, stages.vector, fields);
  return stages;
}

}  // namespace halokit::algorithms
