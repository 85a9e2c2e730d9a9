#pragma once

#include "generators/filter/columns.h"
#include "generators/filter/pass.h"
#include "generators/filter/runs.h"

namespace halokit::algorithms {

/// A separable filter that sums a run of outputs at a time in both directions.
struct ByRuns {
  Columns columns;
  RunTile runs;
  Halide::Func rows{"source_rows"};      ///< (y, tile in y): as from `Columns::place_of`.
  Halide::Func column{"source_column"};  ///< (u, tile in u): likewise.
  RunSum down{};
  Halide::RDom summed{};  ///< (u, y) of `between`.
  Halide::Func between{"between"};
  RunSum across{};

  [[nodiscard]] int read_width() const { return abi::tile_runs * runs.lanes; }
};

/// A tile of `runs` is summed down its columns straight from the source, a whole column as one run, and then
/// across.
inline ByRuns correlate_by_runs(const Pass& pass, const Factor& column, const Factor& row,
                                const Banding& banding, const RunTile& runs, Halide::Type out) {
  using Halide::Expr;
  const Halide::Type type = sum_type(abi::sums_float, out);
  const Source& source = pass.source;
  ByRuns stages{{source, pass.border.code, Halide::cast(type, pass.border.fill)}, runs};
  const Halide::Var u("u"), y("y"), tile_u = runs.tile_along, tile_y = runs.tile_across, item = runs.item;
  const Expr channels = runs.step;

  stages.rows(y, tile_y) = stages.columns.place_of(tile_y * runs.lanes + y + pass.top);
  const Expr at = tile_u * runs.extent() + u + pass.left;
  stages.column(u, tile_u) =
      fold_if_outside(at, source.width, fold_sample(at, source.width, channels, pass.border.code));
  Halide::Func down_line("down_line");
  down_line(y, u, tile_u, tile_y, item) =
      stages.columns.read_or_fill(stages.column(u, tile_u), stages.rows(y, tile_y));
  stages.down = run_sum("down", down_line, column, runs.lanes, banding);

  Halide::RDom& r = stages.summed = Halide::RDom(0, stages.read_width(), 0, runs.lanes, "summed");
  r.where(r.x < min(pass.out_width - tile_u * runs.extent(), runs.extent()) + (row.length - 1) * channels);
  stages.between(u, y, tile_u, tile_y, item) = Halide::undef(type);
  stages.between(r.x, r.y, tile_u, tile_y, item) = stages.down.sum(r.y, r.x, tile_u, tile_y, item);

  Halide::Func across_line("across_line"), samples("samples");
  across_line(runs.here()) =
      stages.between(unsafe_promise_clamped(runs.place(runs.run, runs.i), 0, stages.read_width() - 1),
                     runs.lane, tile_u, tile_y, item);
  stages.across = run_sum("across", across_line, row, runs.length, banding);
  samples(runs.here()) = sample_of_sum(out, stages.across.sum(runs.here()));
  stages.runs.collect(samples, pass.out_width);
  return stages;
}

}  // namespace halokit::algorithms
