#pragma once

#include <array>
#include <vector>

#include "generators/common/abi.h"
#include "generators/common/numbers.h"
#include "generators/warp/abi.h"
#include "generators/warp/interpolate.h"

/// Where in the source each output of the sampler lies. A slice of the output is an item of a batch of
/// images, or a plane of one volume.
namespace halokit::algorithms {

struct Positions {
  Halide::Expr kind;      ///< An `abi::PositionKind`.
  Halide::Func matrices;  ///< (entry, slice): three rows, which take (x, y, 1) to x, y, and z or w.
  std::array<Halide::Func, 3> maps32, maps64;  ///< (x, y, slice), for each axis.
  Halide::Expr width, height;                  ///< Of the maps.
  /// The first tap is at floor(position + half) + lead. What is left of the sum is the fraction.
  Halide::Expr half, lead;
  bool only_maps = false;  ///< `kind` is never that of a matrix.
};

/// Positions are limited to this, so that no sum of indices overflows.
constexpr int farthest_position = 1 << 30;
/// As the first tap along x, it marks a position that does not exist.
constexpr int nowhere = -farthest_position - (1 << 20);

struct Places {
  std::vector<Halide::Expr> kinds;   ///< The tests that tell the kinds of position apart.
  std::vector<Halide::Expr> fields;  ///< The first tap along each axis, and then each fraction.
};

/// The floor of position + half, and the rest.
using SplitPosition = std::pair<Halide::Expr, Halide::Expr>;

/// The floor is limited, and the rest is a `real`.
inline SplitPosition split_position(const Halide::Expr& position, const Halide::Expr& half,
                                    Halide::Type real) {
  using Halide::cast;
  using Halide::Expr;
  if (position.type() == real) {
    const Expr limit = cast(real, farthest_position);
    const Expr moved = strict_float(clamp(position + cast(real, half), -limit, limit)), below = floor(moved);
    return {cast<int>(below), strict_float(moved - below)};
  }
  // Converting or comparing doubles is slow. But after this sum, the low bits of one are a fixed-point
  // number.
  constexpr int places = 20, high_of_zero = 0x41f80000, reach = farthest_position >> (32 - places);
  const Expr bits = Halide::reinterpret<std::uint64_t>(strict_float(position + (half + Expr(0x1.8p32))));
  const Expr high = clamp(cast<int>(bits >> 32), high_of_zero - reach, high_of_zero + reach - 1);
  const Expr low = cast<std::uint32_t>(bits);
  return {cast<int>((cast<std::uint32_t>(high) << (32 - places) | low >> places) ^ Expr(0x80000000U)),
          fraction_of(low << (mantissa_bits(real) - places), real)};
}

/// One row of the matrix, times (x, y, 1).
inline Halide::Expr mapped_by_row(const Positions& positions, int row, const Halide::Expr& x,
                                  const Halide::Expr& y, const Halide::Expr& slice) {
  const auto entry = [&](int column) { return positions.matrices(3 * row + column, slice); };
  return strict_float(entry(0) * Halide::cast<double>(x) + (entry(1) * Halide::cast<double>(y) + entry(2)));
}

/// A perspective's positions, `step` columns from the `middle` of a run. Only the middle needs float64.
inline std::vector<SplitPosition> gentle_positions(const Positions& positions, const Halide::Expr& middle,
                                                   const Halide::Expr& step, const Halide::Expr& y,
                                                   const Halide::Expr& slice) {
  using Halide::cast;
  using Halide::Expr;
  const Expr scale = 1 / mapped_by_row(positions, 2, middle, y, slice);
  const Expr deepening = positions.matrices(6, slice);
  const Expr foreshortened =
      strict_float(cast<float>(step) / (1 + cast<float>(deepening * scale) * cast<float>(step)));
  std::vector<SplitPosition> split;
  for (const int axis : {0, 1}) {
    const Expr there = mapped_by_row(positions, axis, middle, y, slice) * scale;
    const Expr slope = cast<float>((positions.matrices(3 * axis, slice) - there * deepening) * scale);
    const auto [pixel, rest] = split_position(there, positions.half, Halide::Float(64));
    const Expr moved = cast<float>(rest) + slope * foreshortened, below = floor(moved);
    split.emplace_back(pixel + cast<int>(below), strict_float(moved - below));
  }
  return split;
}

/// The output is in column `run` * `run_length` + `more_x`.
inline Places places_at(const Positions& positions, int rank, Halide::Type real, const Halide::Expr& run,
                        int run_length, const Halide::Expr& more_x, const Halide::Expr& y,
                        const Halide::Expr& slice) {
  using Halide::cast;
  using Halide::Expr;
  const Expr first_x = run * run_length;
  Places places{{}, std::vector<Expr>(2 * static_cast<std::size_t>(rank))};
  const auto add_split = [&](abi::PositionKind kind, const std::vector<SplitPosition>& split,
                             const Expr& exists) {
    const bool is_default = !places.fields.front().defined();
    const auto set = [&](int field, const Expr& value) {
      places.fields[field] = is_default ? value : select(positions.kind == kind, value, places.fields[field]);
    };
    for (int axis = 0; axis < rank; ++axis) {
      const auto& [whole, fraction] = split[axis];
      set(axis, axis == 0 ? select(exists, whole + positions.lead, nowhere) : whole + positions.lead);
      set(rank + axis, fraction);
    }
    if (!is_default) places.kinds.push_back(positions.kind == kind);
  };
  const auto add_kind = [&](abi::PositionKind kind, const std::vector<Expr>& position, const Expr& exists) {
    std::vector<SplitPosition> split(rank);
    for (int axis = 0; axis < rank; ++axis)
      split[axis] = split_position(position[axis], positions.half, real);
    add_split(kind, split, exists);
  };

  for (const auto& [kind, maps] :
       {std::pair(abi::positions_float64, positions.maps64), {abi::positions_float32, positions.maps32}}) {
    std::vector<Expr> given(rank);
    Expr is_finite = cast<bool>(1);
    for (int axis = 0; axis < rank; ++axis) {
      // `likely` gives whole vectors a loop of their own, with plain loads.
      const Expr value = maps.at(axis)(min(Halide::likely(first_x + more_x), positions.width - 1),
                                       min(y, positions.height - 1), slice);
      is_finite = is_finite && has_finite_bits(value);
      given[axis] = real.bits() == 64 ? cast(real, value) : value;
    }
    add_kind(kind, given, is_finite);
  }
  if (positions.only_maps) return places;

  std::vector<Expr> mapped(3);
  for (const int row : {0, 1, 2}) {
    mapped[row] = positions.matrices(3 * row, slice) * cast<double>(more_x) +
                  mapped_by_row(positions, row, first_x, y, slice);
  }
  const bool takes_gentle = abi::takes_gentle_positions(run_length > 1, rank, real.bits() == 32);
  if (!takes_gentle) add_kind(abi::positions_affine, mapped, cast<bool>(1));
  if (rank == 2) {
    const Expr horizon(abi::least_depth), scale = 1 / max(mapped[2], horizon);
    add_kind(abi::positions_perspective, {mapped[0] * scale, mapped[1] * scale}, mapped[2] > horizon);
  }
  if (takes_gentle) {
    add_split(abi::positions_gentle,
              gentle_positions(positions, first_x + run_length / 2, more_x - run_length / 2, y, slice),
              cast<bool>(1));
  }
  return places;
}

}  // namespace halokit::algorithms
