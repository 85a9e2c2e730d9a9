#pragma once

namespace halokit::abi {

/// Positions are 64-bit fixed-point numbers with this many binary places. Integers do not drift, and come out
/// the same wherever a schedule recomputes them.
constexpr int position_places = 44;

/// The map of one item: each source coordinate's change per column, its change per row and its start; and
/// whether those of y count rows from the last.
enum MapField { map_x = 0, map_y = 3, map_upside_down = 6, map_fields };

}  // namespace halokit::abi
