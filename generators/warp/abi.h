#pragma once

namespace halokit::abi {

/// Positions are 64-bit fixed-point numbers with this many binary places. Integers do not drift, and come out
/// the same wherever a schedule recomputes them.
constexpr int position_places = 44;

/// The map of one item: each source coordinate's change per column, its change per row and its start; and
/// whether those of y count rows from the last.
enum MapField { map_x = 0, map_y = 3, map_upside_down = 6, map_fields };

/// Where the sampler's positions come from. Gentle ones are those of a perspective that `is_gentle`.
enum PositionKind {
  positions_affine,
  positions_perspective,
  positions_gentle,
  positions_float32,
  positions_float64
};

/// Whether a kernel takes gentle positions in place of affine ones. Only a CPU's has runs of outputs.
constexpr bool takes_gentle_positions(bool has_runs, int rank, bool blends_in_float32) {
  return has_runs && rank == 2 && blends_in_float32;
}

/// A point lies behind a perspective's horizon unless its w is above this. No entry of the matrix exceeds 1.
constexpr double least_depth = 0x1p-200;

}  // namespace halokit::abi
