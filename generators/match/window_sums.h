#pragma once

#include <string>

#include "generators/match/abi.h"
#include "generators/match/centre.h"

namespace halokit::algorithms {

struct RunGrouping {
  int strip;  ///< Runs that share one sum of their common samples.
  int round;  ///< Those samples are taken this many at a time.
};

struct RunSums {
  Halide::RDom common;
  Halide::Expr long_runs;  ///< True when the runs of a strip have samples in common.
  Halide::Func core;
  Halide::Func sums;
  Halide::Func output;
};

/// output(v, u, plane) = the sum of input(u, v + k, plane) for k in [0, length). The output is transposed.
///
/// The runs that start at the `strip` rows from v0 on all hold rows v0 + strip - 1 to v0 + length - 1, their
/// core, which is summed once. Nothing is subtracted, as it would be from a running sum, so a huge sample
/// costs no digits outside the runs that hold it.
inline RunSums sum_runs(const Halide::Func& input, const Halide::Expr& length, const Halide::Expr& last,
                        RunGrouping grouping, const std::string& name) {
  using Halide::Expr;
  const Halide::Var u("u"), v("v"), plane("plane"), index("index");
  const int strip = grouping.strip;
  const Expr common = max(length - (strip - 1), 0);
  const Expr zero = Halide::cast<double>(0);
  const auto at = [&](const Expr& place) { return input(u, min(place, last), plane); };
  RunSums stages{
      Halide::RDom(0, (common + grouping.round - 1) / grouping.round * grouping.round, name + "_common"),
      length >= strip - 1, Halide::Func(name + "_core"), Halide::Func(name + "_sums"), Halide::Func(name)};
  stages.core(u, index, plane) = zero;
  stages.core(u, index, plane) += select(grouping.round == 1 || stages.common < common,
                                         at(index * strip + strip - 1 + stages.common), zero);

  const Expr first = v / strip * strip;
  const Expr start = v % strip;
  const Expr core_end = max(length, strip - 1);
  Expr before = stages.core(u, v / strip, plane);
  Expr after = zero;
  // Rows are added outwards from the core, and in strict order, so that neighbouring runs share partial sums.
  const auto plus = [&](const Expr& sum, const Expr& place) { return strict_float(sum + at(place)); };
  for (int k = 0; k < strip - 1; ++k) {
    const int back = strip - 2 - k;
    before = select(back >= start && back < start + length, plus(before, first + back), before);
    after = select(core_end + k < start + length, plus(after, first + core_end + k), after);
  }
  stages.sums(u, v, plane) = before + after;
  stages.output(v, u, plane) = stages.sums(u, v, plane);
  return stages;
}

struct WindowSumsStages {
  RunSums columns;
  RunSums windows;
};

/// (x, y, plane): the samples of a centred image (plane 0) and their squares (plane 1), in float64.
inline Halide::Func powers_of(const Halide::Func& centred) {
  const Halide::Var x("x"), y("y"), plane("plane");
  const Halide::Expr sample = Halide::cast<double>(centred(x, y));
  Halide::Func powers("powers");
  powers(x, y, plane) =
      select(plane == 0, select(is_missing(centred(x, y)), Halide::Expr(abi::missing_weight), sample),
             sample * sample);
  return powers;
}

/// windows.output(x, y, plane) is the sum of those in the window that starts at (x, y).
inline WindowSumsStages sum_windows(const Halide::Func& powers, const Halide::Expr& image_width,
                                    const Halide::Expr& image_height, const Halide::Expr& width,
                                    const Halide::Expr& height, RunGrouping grouping) {
  const RunSums columns = sum_runs(powers, height, image_height - 1, grouping, "column_sums");
  return {columns, sum_runs(columns.output, width, image_width - 1, grouping, "window_sums")};
}

}  // namespace halokit::algorithms
