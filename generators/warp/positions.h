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
};

/// Positions are limited to this, so that no sum of indices overflows.
constexpr int farthest_position = 1 << 30;
/// As the first tap along x, it marks a position that does not exist.
constexpr int nowhere = -farthest_position - (1 << 20);

struct Places {
  std::vector<Halide::Expr> kinds;   ///< The tests that tell the kinds of position apart.
  std::vector<Halide::Expr> fields;  ///< The first tap along each axis, and then each fraction.
};

/// The floor of position + half, limited, and the rest as `real`.
inline std::pair<Halide::Expr, Halide::Expr> split_position(const Halide::Expr& position,
                                                            const Halide::Expr& half, Halide::Type real) {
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

/// The output is in column `first_x` + `more_x`.
inline Places places_at(const Positions& positions, int rank, Halide::Type real, const Halide::Expr& first_x,
                        const Halide::Expr& more_x, const Halide::Expr& y, const Halide::Expr& slice) {
  using Halide::cast;
  using Halide::Expr;
  Places places{{}, std::vector<Expr>(2 * static_cast<std::size_t>(rank))};
  const auto add_kind = [&](abi::PositionKind kind, const std::vector<Expr>& position, const Expr& exists) {
    const bool is_default = !places.fields.front().defined();
    const auto set = [&](int field, const Expr& value) {
      places.fields[field] = is_default ? value : select(positions.kind == kind, value, places.fields[field]);
    };
    for (int axis = 0; axis < rank; ++axis) {
      const auto [whole, fraction] = split_position(position[axis], positions.half, real);
      set(axis, axis == 0 ? select(exists, whole + positions.lead, nowhere) : whole + positions.lead);
      set(rank + axis, fraction);
    }
    if (!is_default) places.kinds.push_back(positions.kind == kind);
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

  std::vector<Expr> mapped;
  for (const int first : {0, 3, 6}) {
    const auto entry = [&](int column) { return positions.matrices(first + column, slice); };
    mapped.push_back(entry(0) * cast<double>(more_x) + strict_float(entry(0) * cast<double>(first_x) +
                                                                    (entry(1) * cast<double>(y) + entry(2))));
  }
  add_kind(abi::positions_affine, mapped, cast<bool>(1));
  if (rank == 2) {
    const Expr horizon(abi::least_depth), scale = 1 / max(mapped[2], horizon);
    add_kind(abi::positions_perspective, {mapped[0] * scale, mapped[1] * scale}, mapped[2] > horizon);
  }
  return places;
}

}  // namespace halokit::algorithms
