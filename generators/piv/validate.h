#pragma once

#include "generators/piv/measured.h"
#include "generators/piv/median_test.h"

namespace halokit::algorithms {

struct Thresholds {
  Halide::Expr quality, correlation, residual;
  std::array<Halide::Expr, 2> least, most;  ///< Of u and v.
  Halide::Expr tries_second_peak;
};

/// Records (i, j, field, pair), each with a stage (i, j, pair) that has all its fields.
struct ValidationStages {
  Halide::Func candidate{"candidate"}, candidates{"candidates"};
  Halide::Func consensus{"consensus"};  ///< (i, j, pair, component)
  Halide::Func verdict{"verdict"}, tested{"tested"};
  Halide::Func nearest{"nearest"}, filled{"filled"};  ///< Unmeasured only if no vector was found to fill it.
  Halide::Func nodes{"nodes"};                        ///< Smoothed, to deform the frames by.
};

inline void define_records(Halide::Func& records, Halide::Func& all,
                           const std::vector<Halide::Expr>& fields) {
  const Halide::Var i("i"), j("j"), field("field"), pair("pair");
  all(i, j, pair) = Halide::Tuple(fields);
  records(i, j, field, pair) = mux(field, Halide::Tuple(all(i, j, pair)));
}

inline ValidationStages validate(const Measured& measured, const Thresholds& limits) {
  using Halide::Expr;
  const Halide::Var i("i"), j("j"), field("field"), pair("pair"), component("component");
  ValidationStages stages;
  const auto is_inside = [&](const Expr& x, const Expr& y) {
    return x >= 0 && x < measured.columns && y >= 0 && y < measured.rows;
  };
  const auto clamped = [&](const Halide::Func& records, const Expr& x, const Expr& y,
                           const Expr& which) -> Expr {
    return records(clamp(x, 0, measured.columns - 1), clamp(y, 0, measured.rows - 1), which, pair);
  };
  const auto near = [&](const Halide::Func& records, const Expr& dx, const Expr& dy, const Expr& which) {
    return select(is_inside(i + dx, j + dy), clamped(records, i + dx, j + dy, which), abi::unmeasured);
  };
  constexpr std::array<std::array<int, 2>, 8> around{
      {{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}};

  const MeasuredWindow window(measured, i, j, pair);
  std::vector<Expr> candidate;
  for (const int rank : {0, 1}) {
    Expr passes = window.status() <= abi::status_outlier && window.is_found(rank) &&
                  window.quality(rank) >= limits.quality && window.correlation(rank) >= limits.correlation &&
                  (limits.tries_second_peak || rank == 0);
    std::array<Expr, 2> vector;
    for (const int axis : {0, 1}) {
      vector[axis] = measured.predicted(measured.centre(0, i), measured.centre(1, j), 2 * pair + axis) +
                     window.lag(rank, axis);
      passes = passes && vector[axis] >= limits.least[axis] && vector[axis] <= limits.most[axis];
    }
    for (const Expr& value : vector) candidate.push_back(or_else(passes, value, abi::unmeasured));
  }
  candidate.insert(candidate.end(), {window.quality(0), Halide::cast<float>(window.status())});
  define_records(stages.candidates, stages.candidate, candidate);

  const Consensus agreed =
      consensus_of([&](int dx, int dy) { return near(stages.candidates, dx, dy, abi::first_u + component); });
  stages.consensus(i, j, pair, component) = {agreed.median, agreed.spread, agreed.count};
  const auto own = [&](int which) { return clamped(stages.candidates, i, j, which); };
  const auto agrees = [&](int first, const Expr& most) {
    Expr squares = 0.0f;
    for (const int axis : {0, 1}) {
      const Halide::Tuple others = stages.consensus(i, j, pair, axis);
      const Expr residual = min(abs(own(first + axis) - others[0]) / others[1], 1e9f);
      squares += residual * residual;
    }
    return squares <= most * most;
  };
  // Some of noise passes any threshold, but seldom most of a neighbourhood. Its quality exceeds 1 by more,
  // the smaller the window is.
  const Expr chance = max(32 / sqrt(Halide::cast<float>(measured.window[0] * measured.window[1])), 1.0f);
  const Expr company_quality = 1 + (limits.quality - 1) * chance;
  Expr passing = 0, visible = 0;
  for (const auto& [dx, dy] : around) {
    passing += select(is_measured(near(stages.candidates, dx, dy, abi::first_u)) &&
                          near(stages.candidates, dx, dy, abi::first_quality) >= company_quality,
                      1, 0);
    visible += select(near(stages.candidates, dx, dy, abi::window_status) <= abi::status_outlier, 1, 0);
  }
  const Expr has_company = 2 * passing >= visible;
  // The test takes the crest of any small eddy for an outlier, so a clear peak may stand out further.
  const Expr leeway = select(own(abi::first_quality) >= 2, 2.0f, 1.0f);
  const Expr keeps_first =
      is_measured(own(abi::first_u)) && (has_company || own(abi::first_quality) >= 1 + chance) &&
      (stages.consensus(i, j, pair, 0)[2] < 2 || agrees(abi::first_u, leeway * limits.residual));
  const Expr takes_second = is_measured(own(abi::second_u)) && has_company && passing >= 3 &&
                            agrees(abi::second_u, limits.residual);
  const auto chosen = [&](int axis) {
    return select(keeps_first, own(abi::first_u + axis), takes_second, own(abi::second_u + axis),
                  abi::unmeasured);
  };
  define_records(stages.tested, stages.verdict,
                 {chosen(0), chosen(1), select(!keeps_first && takes_second, 1.0f, 0.0f)});

  // A gap takes the mean of the nearest ring of eight that has any vector. Rings lie 1, 2, 3, 4, 6, 8, 12...
  // away.
  const Expr is_kept = is_measured(clamped(stages.tested, i, j, abi::tested_u));
  stages.nearest(i, j, pair) = {select(is_kept, clamped(stages.tested, i, j, abi::tested_u), 0.0f),
                                select(is_kept, clamped(stages.tested, i, j, abi::tested_v), 0.0f),
                                select(is_kept, 1.0f, 0.0f)};
  Halide::RDom ring(0, 2 * (32 - Halide::count_leading_zeros(max(measured.columns, measured.rows))), "ring");
  ring.where(stages.nearest(i, j, pair)[2] == 0);
  const Expr distance = select(ring == 0, 1, (2 + (ring + 1) % 2) << (max(ring - 1, 0) / 2));
  std::vector<Expr> sums(3, 0.0f);
  for (const auto& [dx, dy] : around) {
    const Expr u = near(stages.tested, dx * distance, dy * distance, abi::tested_u),
               v = near(stages.tested, dx * distance, dy * distance, abi::tested_v);
    for (const int sum : {0, 1, 2})
      sums[sum] += select(is_measured(u), sum == 0 ? u : sum == 1 ? v : 1.0f, 0.0f);
  }
  stages.nearest(i, j, pair) = Halide::Tuple(sums);
  const Halide::Tuple found = stages.nearest(i, j, pair);
  stages.filled(i, j, field, pair) =
      select(found[2] > 0, select(field == 0, found[0], found[1]) / max(found[2], 1.0f), abi::unmeasured);

  // Each node gets a fifth of each neighbour along an axis. One on the edge is not smoothed across it, which
  // keeps a linear field linear. Without this, noise grows from pass to pass; with more, detail is lost.
  constexpr float neighbour_share = 0.2f;
  const auto weight = [&](const Expr& index, const Expr& count, int offset) {
    const Expr side = select(index > 0 && index < count - 1, neighbour_share, 0.0f);
    return offset == 0 ? 1 - 2 * side : side;
  };
  Expr smoothed = 0.0f;
  for (const int dy : {-1, 0, 1}) {
    for (const int dx : {-1, 0, 1}) {
      const Expr value = clamped(stages.filled, i + dx, j + dy, field);
      smoothed += weight(i, measured.columns, dx) * weight(j, measured.rows, dy) *
                  select(is_measured(value), value, 0.0f);
    }
  }
  stages.nodes(i, j, field, pair) = smoothed;
  return stages;
}

}  // namespace halokit::algorithms
