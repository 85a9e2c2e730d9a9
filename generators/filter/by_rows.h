#pragma once

#include "generators/filter/columns.h"
#include "generators/filter/pass.h"
#include "generators/filter/sum_arithmetic.h"

namespace halokit::algorithms {

/// A separable filter that makes one row of its output at a time.
struct ByRows {
  Source source;
  Halide::Func rows{"source_rows"};
  Halide::Func margin{"margin"};  ///< For each sample of the line beyond the image, the one that it repeats.
  /// Sums down the columns: for windows that hold no fill, and for the others. Each is one update of `line`.
  std::array<Halide::Func, 2> down{Halide::Func("down"), Halide::Func("down_with_fill")};
  std::array<Halide::RDom, 2> blocks{};
  Halide::Func line{"line"};
  Halide::Func across{"across"};
  Halide::Func output{"filtered"};
};

/// Sums down the columns, straight from the source, into a line; gives that its border; and sums across it.
/// The line is made `block` samples at a time, and the source is at least as wide. `row_fill` is the sum down
/// a column of the fill.
inline ByRows correlate_by_rows(const Pass& pass, const Factor& column, const Factor& row, abi::Sums sums,
                                const Halide::Expr& row_fill, int block, Halide::Type out) {
  using Halide::Expr;
  const Halide::Var u("u"), y("y");
  const Source& source = pass.source;
  const std::vector<Halide::Var> here = source.with_batch({u, y});
  const Halide::Type type = sum_type(sums, out);
  const bool fixed = sums == abi::sums_fixed_point;
  const auto define = [&](Halide::Func& sum, const Series& series, const Expr& bias) {
    const Halide::RDom r(0, series.terms, sum.name() + "_term");
    sum(here) = series.start + Halide::cast(type, bias);
    sum(here) += series.term(r);
  };

  ByRows stages{source};
  const Columns columns{source, pass.border.code, Halide::cast(type, pass.border.fill)};
  stages.rows(y) = columns.place_of(y + pass.top);
  stages.line(here) = Halide::undef(type);
  const Expr meets_fill =
      columns.may_fill() && (y + pass.top < 0 || y + pass.top + column.length > source.height);
  for (const bool fills : {false, true}) {
    const Sequence sample = [&](const Expr& j) {
      const Expr place = stages.rows(y + unsafe_promise_clamped(j, 0, column.length - 1));
      return fills ? select(place < 0, columns.fill, columns.read(u, max(place, 0))) : columns.read(u, place);
    };
    const auto mean = [](const Expr& a, const Expr& b) { return (a + b) << 7; };
    define(stages.down[fills],
           fixed ? fixed_point_series(column, sample, mean) : plain_series(column, sample), 0);
    Halide::RDom& r = stages.blocks[fills] = Halide::RDom(0, block, 0, (source.width + block - 1) / block);
    r.where(fills ? meets_fill : !meets_fill);
    const Expr at = min(r.y * block, source.width - block) + r.x;
    stages.line(source.at({at, y})) = stages.down[fills](source.at({at, y}));
  }

  const Expr channels = max(pass.border.channels, 1);
  const Expr before = max(-pass.left, 0);
  const Expr after = max(pass.left + pass.out_width + (row.length - 1) * channels - source.width, 0);
  const auto beyond = [&](const Expr& index) {
    return index - before + select(index < before, 0, source.width);
  };
  stages.margin(u) = fold_sample(beyond(u), source.width, channels, pass.border.code);
  const Halide::RDom edge(0, before + after, "edge");
  const Expr repeated = stages.margin(edge);
  stages.line(source.at({beyond(edge), y})) =
      select(repeated < 0, Halide::cast(type, row_fill),
             stages.line(source.at({clamp(repeated, 0, source.width - 1), y})));

  const Sequence sample = [&](const Expr& i) {
    return stages.line(
        source.at({u + pass.left + unsafe_promise_clamped(i * channels, 0, (row.length - 1) * channels), y}));
  };
  if (!fixed) {
    define(stages.across, plain_series(row, sample), 0);
    stages.output(here) = sample_of_sum(out, stages.across(here));
    return stages;
  }
  // Half a count makes the last shift round, and each product has lost half a place on average.
  const auto mean = [](const Expr& a, const Expr& b) { return rounding_halving_add(a, b); };
  define(stages.across, fixed_point_series(row, sample, mean), 128 + (column.length + row.length) / 4);
  stages.output(here) = saturating_cast(out, Halide::cast<std::int16_t>(stages.across(here) >> 8));
  return stages;
}

}  // namespace halokit::algorithms
