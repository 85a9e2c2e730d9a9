#pragma once

#include "generators/filter/box_sum.h"
#include "generators/filter/runs.h"

/// One half of a separable filter: it sums down the columns, and its output is transposed, so that the same
/// pass does the other half.
namespace halokit::algorithms {

struct ColumnPass {
  Columns columns;
  Halide::Expr top;  ///< In steps: where the window of the first output starts.
  RunTile runs;
  Halide::Expr out_extent;
  Halide::Type out;
  Halide::Func rows{"source_rows"};  ///< (entry, tile along): as from `Columns::place_of`.

  /// In steps from the first window: where the tile's first window starts.
  [[nodiscard]] Halide::Expr tile_start() const { return runs.tile_along * (runs.extent() / runs.step); }
  [[nodiscard]] Halide::Expr column() const {
    return min(runs.tile_across * runs.lanes + runs.lane, columns.source.width - 1);
  }

  /// The sample of a run's column whose row is in that entry of `rows`, counted from the run's own.
  [[nodiscard]] Halide::Expr sample(const Halide::Expr& entry) const {
    const Halide::Expr start = unsafe_promise_clamped(runs.start(runs.run), 0, runs.extent() - runs.length);
    return columns.read_or_fill(column(), rows(start + entry, runs.tile_along), runs.phase(runs.run));
  }

  void finish(const Halide::Expr& sum) {
    Halide::Func samples("samples");
    samples(runs.here()) = convert_sample(out, sum);
    runs.collect(samples, out_extent);
  }
};

/// output(n * step + phase, u) = sum over j of tap(j) * (the sample of column u at top + n + j)
inline RunSum correlate_columns(ColumnPass& pass, const Factor& factor, int band) {
  const Halide::Var entry("entry");
  pass.rows(entry, pass.runs.tile_along) = pass.columns.place_of(pass.top + pass.tile_start() + entry);
  Halide::Func line("line");
  line(pass.runs.here()) = pass.sample(pass.runs.i);
  RunSum sums = run_sum("sum", line, factor, pass.runs.length, {Axis::y, band, true});
  pass.finish(sums.sum(pass.runs.here()));
  return sums;
}

/// The entries of `rows` for the heads of a tile's runs. As many follow for their tails.
constexpr int box_head_entries = (abi::tile_runs + 1) * box_chunk;

/// The same for equal taps. `chunks` is from `ChunkSums`, and the runs are one chunk long.
inline BoxSum sum_boxes_in_columns(ColumnPass& pass, const Box& box, const Halide::Func& chunks,
                                   const Halide::Expr& chunk_rows, int group) {
  using Halide::Expr;
  const Halide::Var entry("entry");
  const RunTile& runs = pass.runs;
  const Expr skipped =
      select(entry < box_head_entries, 0, box.size / box_chunk * box_chunk - box_head_entries);
  pass.rows(entry, runs.tile_along) = pass.columns.place_of(pass.top + pass.tile_start() + entry + skipped);
  const auto chunk = [&](const Expr& k) -> Expr {
    const Expr first = runs.tile_along * abi::tile_runs + runs.run;
    return chunks(pass.column(), unsafe_promise_clamped(first + k * runs.step, 0, chunk_rows - 1), runs.item);
  };
  const auto within = [](const Expr& k) { return unsafe_promise_clamped(k, 0, 2 * box_chunk - 1); };
  const BoxSamples samples{[&](const Expr& k) { return pass.sample(within(k)); },
                           [&](const Expr& k) { return pass.sample(box_head_entries + within(k)); }, chunk};
  const std::vector<Halide::Var> here = runs.here();
  BoxSum sums("box", here, samples, box, group);
  pass.finish(sums({here.begin(), here.end()}));
  return sums;
}

}  // namespace halokit::algorithms
