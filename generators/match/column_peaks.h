#pragma once

#include "generators/common/numbers.h"
#include "generators/match/abi.h"

namespace halokit::algorithms {

struct ColumnPeakStages {
  Halide::Func best{"best"};
  Halide::Func peaks{"peaks"};
};

/// The highest score of each column that is not NaN, and the first row that has it.
inline ColumnPeakStages column_peaks(const Halide::Func& scores, const Halide::Expr& rows) {
  const Halide::Var x("x"), field("field"), item("item");
  const Halide::RDom row(0, rows, "row");
  ColumnPeakStages stages;
  stages.best(x, item) = Halide::Tuple(abi::no_score, 0);
  const Halide::Tuple best = stages.best(x, item);
  const Halide::Expr score = scores(x, row, item);
  const Halide::Expr wins = !has_nan_bits(score) && score > best[0];
  stages.best(x, item) = Halide::Tuple(select(wins, score, best[0]), select(wins, row, best[1]));
  stages.peaks(x, field, item) =
      select(field == abi::column_peak_score, best[0], Halide::cast<float>(best[1]));
  return stages;
}

}  // namespace halokit::algorithms
