#pragma once

#include "generators/piv/definition.h"
#include "generators/piv/gaps.h"

namespace halokit::algorithms {

struct InterrogateStages {
  Halide::RDom pixels{};  ///< Group and row.
  Halide::RDom lanes{};
  Halide::Func partial{"partial_facts"};  ///< (lane, i, j, pair)
  Halide::Func totals{"total_facts"};
  Halide::Func facts{"facts"};
  Halide::Func tiles{"tiles"};
  Halide::Func lane_energies{"lane_energies"};  ///< (lane, frame, w)
  Halide::Func energies{"energies"};
};

/// Cuts pairs of deformed frames into windows to be correlated.
///
/// facts(k, i, j, pair) is field k of an `abi::WindowFacts`. tiles(u, y, w, frame) is window w, in row order,
/// less its mean, times its weights, and 0 where a pixel does not count. energies(frame, w) is its sum of
/// squares.
inline InterrogateStages interrogate(const Halide::Func& deformed, const Halide::Func& original,
                                     const definitions::WindowGrid& grid, const Halide::Expr& taper,
                                     const Halide::Expr& across, const Halide::Expr& down,
                                     const Halide::Expr& pairs) {
  using Halide::Expr;
  const Halide::Var lane("lane"), i("i"), j("j"), k("k"), u("u"), y("y"), w("w"), frame("frame"),
      pair("pair");
  InterrogateStages stages{
      Halide::RDom(0, (grid.width + abi::piv_unit - 1) / abi::piv_unit, 0, grid.height, "pixels"),
      Halide::RDom(0, abi::piv_unit, "lanes")};
  struct Pixel {
    Expr first, second, counts;
  };
  const auto pixel_of = [&](const Halide::Func& frames, const Expr& column, const Expr& row,
                            const Expr& window_x, const Expr& window_y, const Expr& of_pair) {
    const Expr at_x = window_x * grid.step_x + column;
    const Expr at_y = window_y * grid.step_y + min(row, grid.height - 1);
    const Expr first = frames(at_x, at_y, 2 * of_pair);
    const Expr second = frames(at_x, at_y, 2 * of_pair + 1);
    return Pixel{first, second,
                 column < select(row < grid.height, grid.width, 0) &&
                     max(magnitude_bits(first), magnitude_bits(second)) < infinity_bits(first.type())};
  };

  // Four sums, and then four maxima: of each original frame, and of its negative.
  const float lowest = -3e38f;
  const Halide::Tuple empty{0.0f, 0.0f, 0.0f, 0.0f, lowest, lowest, lowest, lowest};
  const auto merged = [](Halide::Tuple so_far, const Halide::Tuple& more) {
    for (std::size_t n = 0; n < so_far.size(); ++n)
      so_far[n] = n < 4 ? so_far[n] + more[n] : max(so_far[n], more[n]);
    return so_far;
  };
  const Expr column = stages.pixels.x * abi::piv_unit + lane;
  const Pixel now = pixel_of(deformed, column, stages.pixels.y, i, j, pair);
  const Pixel was = pixel_of(original, column, stages.pixels.y, i, j, pair);
  stages.partial(lane, i, j, pair) = empty;
  stages.partial(lane, i, j, pair) =
      merged(stages.partial(lane, i, j, pair),
             {or_else(now.counts, now.first, 0), or_else(now.counts, now.second, 0),
              select(now.counts, 1.0f, 0.0f), select(was.counts, 1.0f, 0.0f),
              or_else(was.counts, was.first, lowest), -or_else(was.counts, was.first, -lowest),
              or_else(was.counts, was.second, lowest), -or_else(was.counts, was.second, -lowest)});
  stages.totals(i, j, pair) = empty;
  stages.totals(i, j, pair) = merged(stages.totals(i, j, pair), stages.partial(stages.lanes, i, j, pair));
  const Halide::Tuple total = stages.totals(i, j, pair);
  const Expr count = max(total[2], 1.0f);
  stages.facts(k, i, j, pair) =
      mux(k, {total[0] / count, total[1] / count, total[2], total[3],
              select(total[3] > 0, min(total[4] + total[5], total[6] + total[7]), 0.0f)});

  const Expr window_x = clamp(w % across, 0, across - 1);
  const Expr window_y = clamp(w / across % down, 0, down - 1),
             of_pair = clamp(w / across / down, 0, pairs - 1);
  const Pixel cut = pixel_of(deformed, u, y, window_x, window_y, of_pair);
  const Expr weight =
      definitions::window_weight(u, grid.width, taper) * definitions::window_weight(y, grid.height, taper);
  stages.tiles(u, y, w, frame) =
      or_else(cut.counts,
              weight * strict_float(select(frame == 0, cut.first, cut.second) -
                                    stages.facts(frame, window_x, window_y, of_pair)),
              0);

  const Expr sample = stages.tiles(column, stages.pixels.y, w, frame);
  stages.lane_energies(lane, frame, w) += sample * sample;
  stages.energies(frame, w) = sum(stages.lane_energies(stages.lanes, frame, w));
  return stages;
}

}  // namespace halokit::algorithms
