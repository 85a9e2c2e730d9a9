#pragma once

#include <cmath>
#include <limits>
#include <numbers>

#include "core/dtypes.h"
#include "core/views.h"
#include "generators/warp/abi.h"
#include "halokit/rotate.h"
#include "schedules/warp/knobs.h"

// From an angle to the arguments of a warp's kernel. Emitted libraries compile this too, so nothing here
// throws.
namespace halokit {

struct Turn {
  double cosine;
  double sine;
};

/// Takes whole quarter turns out first, which is exact however large the angle.
inline Turn turn_of(double degrees) {
  const double in_circle = std::fmod(degrees, 360);
  const double rest = std::remainder(in_circle, 90);
  Turn turn{std::cos(rest * std::numbers::pi / 180), std::sin(rest * std::numbers::pi / 180)};
  for (long quarters = std::lround((in_circle - rest) / 90) & 3; quarters > 0; --quarters) {
    turn = {-turn.sine, turn.cosine};
  }
  return turn;
}

inline Point middle_of(Shape shape) {
  return {static_cast<double>(shape.columns - 1) / 2, static_cast<double>(shape.rows - 1) / 2};
}

/// The least that holds all of the turned image.
inline Shape expanded_canvas(Shape image, Turn turn) {
  const auto side = [&](std::int64_t along, std::int64_t across) {
    const double extent = static_cast<double>(along) * std::abs(turn.cosine) +
                          static_cast<double>(across) * std::abs(turn.sine);
    return static_cast<std::int64_t>(std::ceil(extent - 1e-6));  // Rounding errors must not add a row.
  };
  return {side(image.rows, image.columns), side(image.columns, image.rows), image.channels};
}

/// From an output, which has the image's `pivot` at `shown`, to its place in the image.
inline Affine turn_about(Turn turn, Point pivot, Point shown) {
  const auto [c, s] = turn;
  return {{{c, -s, pivot.x - c * shown.x + s * shown.y}, {s, c, pivot.y - s * shown.x - c * shown.y}}};
}

/// The same map, for the part of the output that starts there.
inline Affine from_corner(Affine to_source, std::int64_t left, std::int64_t top) {
  for (auto& source : to_source)
    source[2] += source[0] * static_cast<double>(left) + source[1] * static_cast<double>(top);
  return to_source;
}

/// The same source coordinate, along an axis of that extent that has been reversed.
inline Affine::value_type counted_from_end(const Affine::value_type& source, std::int64_t extent) {
  return {-source[0], -source[1], static_cast<double>(extent - 1) - source[2]};
}

/// The source pixels that an output may touch along one axis, whether or not the image has them.
struct Reach {
  double first;
  double end;

  Reach(const Affine::value_type& source, Shape out) {
    const double across = source[0] * static_cast<double>(out.columns - 1);
    const double down = source[1] * static_cast<double>(out.rows - 1);
    first = std::floor(source[2] + std::min(across, 0.0) + std::min(down, 0.0)) - 2;
    end = std::floor(source[2] + std::max(across, 0.0) + std::max(down, 0.0)) + 4;
  }
};

/// Crops the source to what the output touches, and `spare` more rows and columns. Returns the longest side
/// of what it touches, outside parts included.
template <class Image>
double crop_source(Image& image, Affine& to_source, Shape out, double spare = 0) {
  double longest = 0;
  for (int axis = 0; axis < 2; ++axis) {
    const Reach reach(to_source[1], out);
    const double first = std::max(reach.first, 0.0);
    const double end = std::min(reach.end + spare, static_cast<double>(image.shape.rows));
    if (first >= end) {
      image.shape.rows = image.shape.columns = 1;
      to_source = {{{0, 0, -8}, {0, 0, -8}}};
      return 0;
    }
    image = crop_rows(image, static_cast<std::int64_t>(first), static_cast<std::int64_t>(end - first));
    to_source[1][2] -= first;
    longest = std::max(longest, reach.end - reach.first);
    image = transposed(image);
    std::swap(to_source[0], to_source[1]);
  }
  return longest;
}

using FixedMap = std::array<std::int64_t, abi::map_fields>;

inline schedules::WarpKnobs::Slope slope_of(const Affine::value_type& source) {
  return {source[0], source[1]};
}

/// From an output to its first tap, in an image of that many rows.
inline FixedMap fixed_map(Affine to_source, const schedules::WarpKnobs& knobs, bool on_gpu, std::int64_t rows,
                          Shape out) {
  FixedMap map{};
  // The CUDA schedule avoids bank conflicts only for output rows that run down and right, or up and left.
  auto& y = to_source[1];
  if (on_gpu && knobs.patch_side > 0 && to_source[0][0] * y[0] < 0) {
    y = counted_from_end(y, rows);
    map[abi::map_upside_down] = 1;
  }
  const int taps = knobs.taps;
  const auto fixed = [](double value) {
    return std::llrint(value * static_cast<double>(std::int64_t{1} << abi::position_places));
  };
  for (const int axis : {0, 1}) {
    std::int64_t* const fields = &map[axis == 0 ? abi::map_x : abi::map_y];
    // A step that is never taken may be too large for fixed point.
    fields[0] = out.columns > 1 ? fixed(to_source[axis][0]) : 0;
    fields[1] = out.rows > 1 ? fixed(to_source[axis][1]) : 0;
    fields[2] = fixed(to_source[axis][2] + (taps == 1 ? 0.5 : taps == 2 ? 0 : -1));
  }
  return map;
}

/// What a tile's patch needs along that coordinate, as a kernel takes it.
inline int patch_side(const schedules::WarpKnobs& knobs, const Affine::value_type& source) {
  return static_cast<int>(std::min(knobs.patch_extent(slope_of(source)), 256.0));
}

}  // namespace halokit
