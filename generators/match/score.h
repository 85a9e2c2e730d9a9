#pragma once

#include <cstddef>

#include "generators/match/window_sums.h"

namespace halokit::algorithms {

struct ScoreInputs {
  Halide::Func numerators;  ///< (x, y, t, slab)
  Halide::Expr slabs;
  Halide::Func window_sums;     ///< As `sum_windows` gives them.
  Halide::Func terms;           ///< (`abi::ScoreTerm`, t)
  Halide::Expr last_x, last_y;  ///< The largest place of any template's first window.
  Halide::Expr count;           ///< Of the samples in a window.
  Halide::Expr integers;        ///< True when the sums are integers, but for the error of a transform.
  Halide::Expr flat_spread;     ///< A window whose squared deviations sum to no more than this is flat.
  Halide::Expr width, height;   ///< Of the positions.
  Halide::Expr strip_rows;
};

struct ScoreStages {
  Halide::RDom slabs{};
  Halide::RDom strip{};  ///< Column in a group, group, row.
  Halide::Func total{"total"};
  Halide::Func scores{"scores"};
  Halide::Func extremes{"extremes"};
  Halide::Func summary{"summary"};
};

/// One window of the image.
struct Window {
  Halide::Expr has_missing;
  Halide::Expr mean;
  Halide::Expr energy;  ///< The sum of squares.
  Halide::Expr spread;  ///< The sum of squared deviations from the mean.
  Halide::Expr flat;
};

inline Window window_at(const ScoreInputs& in, const Halide::Expr& x, const Halide::Expr& y,
                        const Halide::Expr& t) {
  using Halide::Expr;
  const auto sum_of = [&](int plane) {
    const Expr sum =
        in.window_sums(x + clamp(Halide::cast<int>(in.terms(abi::term_first_x, t)), 0, in.last_x),
                       y + clamp(Halide::cast<int>(in.terms(abi::term_first_y, t)), 0, in.last_y), plane);
    return select(in.integers, round(sum), sum);
  };
  const Expr has_missing = sum_of(0) > Expr(abi::missing_limit);
  const Expr sum = select(has_missing, 0, sum_of(0));
  const Expr energy = sum_of(1);
  const Expr share = 1 / in.count;
  // spread = energy - sum^2 / count. With m the integer nearest to the mean and rest = sum - count * m, that
  // is energy - m * (sum + rest) - rest^2 / count, whose large terms cancel exactly for integer samples.
  const Expr near_mean = round(sum * share);
  const Expr rest = strict_float(sum - in.count * near_mean);
  const Expr spread = strict_float((energy - near_mean * (sum + rest)) - rest * rest * share);
  // The sums are off by a few roundings of the energy. Below this, that would show in the score.
  const Expr noise = select(in.integers && energy < Expr(0x1p52), Expr(0.25), energy * Expr(0x1p-36));
  return {has_missing, sum * share, energy, spread, spread <= max(noise, in.flat_spread)};
}

/// scores(x, y, t) is Pearson's correlation: 0 for a flat window, and NaN for one with a missing sample.
///
/// summary(field, strip, t) is the `abi::StripSummary` of `strip_rows` rows of them. Rows are read in whole
/// groups of `group` columns, as far as their padding allows.
inline ScoreStages score(const ScoreInputs& in, int group) {
  using Halide::cast;
  using Halide::Expr;
  const Halide::Var x("x"), y("y"), t("t"), kind("kind"), field("field"), strip("strip");
  const Expr nan_bits = 0x7fc00000;
  ScoreStages stages{Halide::RDom(0, in.slabs, "slabs"),
                     Halide::RDom(0, group, 0, (in.width + group - 1) / group, 0, in.strip_rows, "strip")};

  stages.total(x, y, t) = cast<double>(0);
  stages.total(x, y, t) += cast<double>(in.numerators(x, y, t, stages.slabs));
  const Window own = window_at(in, x, y, t);
  const Expr ratio = (stages.total(x, y, t) - own.mean * in.terms(abi::term_residue, t)) *
                     in.terms(abi::term_inverse_norm, t) / sqrt(select(own.flat, 1, own.spread));
  const Expr value = select(own.flat, 0.0f, clamp(cast<float>(ratio), -1.0f, 1.0f));
  stages.scores(x, y, t) =
      Halide::reinterpret<float>(select(own.has_missing, nan_bits, Halide::reinterpret<int>(value)));

  // rank = floor(score * 2^24) * places - place is exact in float64, and largest for the first best score. So
  // all three extremes (energy, -spread and rank) are plain maxima.
  const Expr places = Expr(double{abi::max_strip_positions});
  const Expr none = Expr(-0x1p1000);
  Expr column = stages.strip.y * group + stages.strip.x;
  if (group > abi::match_unit) column = min(column, in.width - 1);
  const Expr row = min(strip * in.strip_rows + stages.strip.z, in.height - 1);
  const Window seen = window_at(in, column, row, t);
  const Expr place = (row - strip * in.strip_rows) * in.width + column;
  const Expr rank = floor(cast<double>(stages.scores(column, row, t)) * Expr(0x1p24)) * places - place;
  const Expr key = mux(kind, {seen.energy, select(seen.has_missing || seen.flat, none, -seen.spread),
                              select(seen.has_missing, none, rank)});
  stages.extremes(kind, strip, t) = none;
  stages.extremes(kind, strip, t) =
      max(stages.extremes(kind, strip, t), select(column < in.width, key, none));

  const Expr best_rank = stages.extremes(2, strip, t);
  const Expr best = cast<int>(strict_float(ceil(best_rank / places) * places - best_rank));
  const Expr best_x = best % in.width;
  const Expr best_y = best / in.width + strip * in.strip_rows;
  constexpr int head_fields = offsetof(abi::StripSummary, scores) / sizeof(double);
  const Expr near_x = best_x + (field - head_fields) % abi::peak_side - abi::peak_side / 2;
  const Expr near_y = best_y + (field - head_fields) / abi::peak_side - abi::peak_side / 2;
  const Expr kept_x = clamp(near_x, 0, in.width - 1);
  const Expr kept_y = clamp(near_y, 0, in.height - 1);
  const Expr near = stages.scores(kept_x, kept_y, t);
  const Expr near_bits =
      select(near_x == kept_x && near_y == kept_y && !has_nan_bits(near),
             Halide::reinterpret<std::int64_t>(cast<double>(near)), Expr(std::int64_t{0x7ff8000000000000}));
  const Expr head = mux(field, {stages.extremes(0, strip, t), -stages.extremes(1, strip, t),
                                cast<double>(best_x), cast<double>(best_y)});
  stages.summary(field, strip, t) = Halide::reinterpret<double>(
      select(field < head_fields, Halide::reinterpret<std::int64_t>(head), near_bits));
  return stages;
}

}  // namespace halokit::algorithms
