#pragma once

#include <Halide.h>

#include <array>

#include "generators/piv/abi.h"

namespace halokit::algorithms {

struct DisplacementStages {
  Halide::RDom points{};  ///< Row and group.
  Halide::RDom lanes{};
  /// For each of the three peaks: (lane, w), a height and its place as y * 65536 + u; and (w), the highest.
  std::array<Halide::Func, 3> lane_peaks{}, peaks{};
  Halide::Func output{"displacements"};
};

/// The share of two weighted windows that overlaps at a lag of l along an axis: (1 - slope |l|) / (1 + bend
/// l^2).
struct Overlap {
  Halide::Expr slope, bend;
};

/// Reads planes(u, y, w) of circular correlation, `columns` by `rows`. output(k, w) is field k of an
/// `abi::WindowPeaks`. The lanes span `lane_rows` rows.
inline DisplacementStages find_displacements(const Halide::Func& planes, const Halide::Expr& columns,
                                             const Halide::Expr& rows, const std::array<Overlap, 2>& overlaps,
                                             int lane_rows) {
  using Halide::Expr;
  using Halide::Tuple;
  constexpr int unit = abi::piv_unit;
  const Halide::Var lane("lane"), w("w"), k("k");
  DisplacementStages stages{Halide::RDom(0, rows / unit * (unit / lane_rows), 0, columns / unit, "points"),
                            Halide::RDom(0, unit * lane_rows, "lanes")};
  const Expr u = stages.points.y * unit + (lane_rows > 1 ? lane % unit : Expr(lane));
  const Expr y = lane_rows > 1 ? stages.points.x * lane_rows + lane / unit : Expr(stages.points.x);
  const auto higher = [](const Tuple& best, const Tuple& other) {
    return Tuple{max(best[0], other[0]), select(other[0] > best[0], other[1], best[1])};
  };
  const auto is_far = [](const Expr& offset, const Expr& period) {
    return abs(offset) - 3 < Halide::cast<std::uint32_t>(period - 5);  // Under 3 wraps around.
  };
  const auto wrapped = [](const Expr& index, const Expr& period) {
    return clamp(select(index < 0, index + period, index >= period, index - period, index), 0, period - 1);
  };

  std::vector<Expr> fields;
  Expr left = planes(u, y, w);  // Of the plane, without the peaks so far.
  for (std::size_t rank = 0; rank < 3; ++rank) {
    Halide::Func &by_lane = stages.lane_peaks[rank], &peak = stages.peaks[rank];
    if (rank == 2) {
      by_lane(lane, w) = 0.0f;
      by_lane(lane, w) = max(by_lane(lane, w), left);
      peak(w) = 0.0f;
      peak(w) = max(peak(w), by_lane(stages.lanes, w));
      fields.emplace_back(peak(w));
      break;
    }
    by_lane(lane, w) = {0.0f, 0};
    by_lane(lane, w) = higher(by_lane(lane, w), {left, y * 65536 + u});
    peak(w) = {0.0f, 0};
    peak(w) = higher(peak(w), by_lane(stages.lanes, w));
    const Expr height = peak(w)[0];
    const std::array<Expr, 2> place{peak(w)[1] % 65536, peak(w)[1] / 65536}, periods{columns, rows};
    left = select(is_far(u - place[0], columns) || is_far(y - place[1], rows), left, 0.0f);

    Expr summit = height, spread = 0.0f;
    for (const int axis : {0, 1}) {
      const Expr lag = Halide::cast<float>(
          select(2 * place[axis] >= periods[axis], place[axis] - periods[axis], place[axis]));
      // Windows overlap less at a longer lag, which would otherwise pull every peak toward zero.
      const auto overlap = [&](int step) {
        const Overlap& of_axis = overlaps[axis];
        return max(1 - of_axis.slope * abs(lag + step), of_axis.slope) /
               (1 + of_axis.bend * (lag + step) * (lag + step));
      };
      const auto at = [&](int step) {
        return planes(wrapped(place[0] + step * (1 - axis), columns), wrapped(place[1] + step * axis, rows),
                      w) /
               overlap(step);
      };
      // Where a neighbour is not positive there is no Gaussian, and a parabola stands in.
      const Expr positive = min(at(-1), at(1)) > 0;
      const auto drop = [&](int step) {
        const Expr ratio = at(step) / max(at(0), 1e-30f);
        return select(positive, -log(max(ratio, 1e-30f)), 1 - ratio);
      };
      const Expr curvature = max(drop(-1) + drop(1), 5e-7f);
      const Expr offset = clamp((drop(-1) - drop(1)) / (2 * curvature), -1.0f, 1.0f);
      fields.push_back(lag + offset);
      const Expr rise = min(offset * offset * curvature / 2, 0.5f);
      summit *= (1 + rise * (1 + rise / 2)) / overlap(0);
      spread += 0.5f / curvature;
    }
    fields.insert(fields.end(), {height, summit, spread});
  }
  stages.output(k, w) = mux(k, fields);
  return stages;
}

}  // namespace halokit::algorithms
