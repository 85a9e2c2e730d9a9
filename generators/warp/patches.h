#pragma once

#include "generators/warp/warp.h"

namespace halokit::algorithms {

/// How the output is cut into tiles, and the upright rectangle of the source that each one reads.
struct Patches {
  int tile_width;
  int tile_height;
  /// The caller makes these at least ceil(the distance that a tile spans + 0.01) + taps, and at most 256.
  Halide::Expr columns;
  Halide::Expr rows;
  int pitch;  ///< Pixels between the rows of a patch, which is flat so that one number addresses a window.
  Halide::Type type;
  int word_taps;  ///< Neighbouring taps that are fetched as one integer.
  /// If 0, a sample at the image's edge is chosen between a clamped load and the fill, so the loads need no
  /// branch. Otherwise the patch is filled, and then overwritten in chunks of this many samples where it has
  /// the image under it. The padding of its rows holds a chunk, which divides `columns`.
  int chunk;
  /// Whether a tile outside the image is filled as it stands, with no patch. With chunks, it must be.
  Halide::Expr skips_apart;
  /// If not 0, groups of this many pixels that start past `output_width` are not blended.
  int group;
  Halide::Expr output_width;
};

/// One axis of a tile's patch.
class PatchAxis {
 public:
  PatchAxis(const Coordinate& coordinate, const Patches& patches)
      : coordinate_(coordinate), width_(patches.tile_width), height_(patches.tile_height) {}

  /// The source pixel at which the patch starts.
  [[nodiscard]] Halide::Expr origin(const Halide::Expr& tile_x, const Halide::Expr& tile_y) const {
    // The margin covers what positions in a patch lose by having fewer places.
    const Halide::Expr margin(std::int64_t{1} << (position_places - 10));
    const Halide::Expr lowest =
        min(coordinate_.per_column, 0) * (width_ - 1) + min(coordinate_.per_row, 0) * (height_ - 1) - margin;
    return whole_part(coordinate_.at(tile_x * width_, tile_y * height_) +
                      Halide::cast<std::uint64_t>(lowest));
  }

  /// The position of a tile's first tap in its patch, which is small enough for the width of `real`.
  [[nodiscard]] Halide::Expr corner(const Halide::Expr& tile_x, const Halide::Expr& tile_y,
                                    Halide::Type real) const {
    return with_places_of(real, coordinate_.at(tile_x * width_, tile_y * height_)) -
           (Halide::cast(Halide::UInt(real.bits()), origin(tile_x, tile_y)) << mantissa_bits(real));
  }

  /// How far from there the first tap has moved in an output's row, and in a tile's column `x`.
  [[nodiscard]] Halide::Expr down_tile(const Halide::Expr& y, Halide::Type real) const {
    return with_places_of(real, coordinate_.per_row) * Halide::cast(Halide::UInt(real.bits()), y % height_);
  }
  [[nodiscard]] Halide::Expr along_row(const Halide::Expr& x, Halide::Type real) const {
    return with_places_of(real, coordinate_.per_column) * Halide::cast(Halide::UInt(real.bits()), x);
  }

 private:
  Coordinate coordinate_;
  int width_;
  int height_;
};

/// What a patch is copied from. An element is a sample, or a whole pixel that is packed into one word.
struct PatchSource {
  std::function<Halide::Expr(Halide::Expr, Halide::Expr)> element;  ///< (u, y), inside the image.
  Halide::Expr fill;
  int per_pixel;  ///< Elements side by side in a row.
};

/// Whether a tile is skipped, because its patch lies wholly outside the image.
inline Halide::Expr is_apart(const Warp& warp, const Patches& patches, const Halide::Expr& tile_x,
                             const Halide::Expr& tile_y) {
  const Halide::Expr left = PatchAxis(warp.x, patches).origin(tile_x, tile_y);
  const Halide::Expr top = PatchAxis(warp.y, patches).origin(tile_x, tile_y);
  return patches.skips_apart &&
         (left + patches.columns <= 0 || top + patches.rows <= 0 || left >= warp.width || top >= warp.height);
}

/// Defines `value`, whose first index counts `per_pixel` for each pixel.
inline void define_value(WarpStages& stages, const Warp& warp, const Patches& patches, int per_pixel,
                         const Halide::Expr& blended) {
  stages.value(stages.here()) = warp.fill;
  Halide::RDom& once = stages.unless_skipped;
  const Halide::Expr across = stages.x / (per_pixel * patches.tile_width);
  const Halide::Expr down = stages.y / patches.tile_height + once;
  if (patches.group > 0) {
    const Halide::Var tile_x("tile_x"), tile_y("tile_y");
    stages.is_skipped(tile_x, tile_y, stages.item) = select(is_apart(warp, patches, tile_x, tile_y), 1, 0);
    once.where(stages.is_skipped(across, down, stages.item) == 0);
    once.where(stages.x / (per_pixel * patches.group) * patches.group < patches.output_width + once);
  } else {
    once.where(!is_apart(warp, patches, across, down));
  }
  stages.value(stages.here()) = select(once == 0, blended, warp.fill);
}

/// Defines `patch`, with the fill where there is no image.
inline void copy_patches(WarpStages& stages, const Warp& warp, const Patches& patches,
                         const PatchSource& source) {
  using Halide::Expr;
  const Halide::Var offset("offset"), tile_x("tile_x"), tile_y("tile_y");
  const Expr left = PatchAxis(warp.x, patches).origin(tile_x, tile_y) * source.per_pixel;
  const Expr top = PatchAxis(warp.y, patches).origin(tile_x, tile_y);
  const Expr columns = patches.columns * source.per_pixel, width = warp.width * source.per_pixel;
  const Expr within = left >= 0 && top >= 0 && left + columns <= width && top + patches.rows <= warp.height;
  const Expr apart = is_apart(warp, patches, tile_x, tile_y);
  const auto holds = [&](const Expr& u, const Expr& y) {
    return u >= 0 && u < width && y >= 0 && y < warp.height;
  };
  const auto load = [&](const Expr& u, const Expr& y) {
    return source.element(unsafe_promise_clamped(u, 0, width - 1),
                          unsafe_promise_clamped(y, 0, warp.height - 1));
  };
  const auto write = [&](const Halide::RDom& r, const Expr& column, const Expr& row, const Expr& value) {
    stages.patch(column + row * patches.pitch * source.per_pixel, stages.channel, tile_x, tile_y,
                 stages.item) = Halide::cast(patches.type, value);
    stages.fillings.push_back(r);
  };
  const auto everywhere_if = [&](const Expr& condition) {
    Halide::RDom r(0, columns, 0, patches.rows);
    r.where(condition);
    return r;
  };

  stages.patch(offset, stages.channel, tile_x, tile_y, stages.item) = Halide::undef(patches.type);
  // A tile wholly within the image takes the first step alone, which tests nothing.
  Halide::RDom r = everywhere_if(within);
  write(r, r.x, r.y, load(left + r.x, top + r.y));
  r = everywhere_if(!within && !apart);
  if (patches.chunk == 0) {
    return write(
        r, r.x, r.y,
        select(holds(left + r.x, top + r.y),
               load(clamp(left + r.x, 0, width - 1), clamp(top + r.y, 0, warp.height - 1)), source.fill));
  }
  write(r, r.x, r.y, source.fill);

  // A chunk that crosses the image's edge moves inside, and may then reach into the padding.
  r = Halide::RDom(0, patches.chunk, 0, columns / patches.chunk, 0, patches.rows);
  const Expr start = left + r.y * patches.chunk;
  r.where(!within && !apart && width >= patches.chunk);
  r.where(top + r.z >= 0 && top + r.z < warp.height);
  r.where(start > -patches.chunk && start < width);
  const Expr moved = clamp(start, 0, width - patches.chunk);
  write(r, unsafe_promise_clamped(moved - left, -patches.chunk, columns) + r.x, r.z,
        load(moved + r.x, top + r.z));
  r = everywhere_if(!within && !apart && width < patches.chunk);
  r.where(holds(left + r.x, top + r.y));
  write(r, r.x, r.y, load(left + r.x, top + r.y));
}

/// Where in its patch the window of pixel (x, y) starts, as fixed-point numbers of the blend's type.
inline std::array<Halide::Expr, 2> window_position(const WarpStages& stages, const Warp& warp,
                                                   const Patches& patches, const Halide::Expr& x) {
  const Halide::Type real = blend_type(warp.fill.type());
  const Halide::Tuple corner =
      stages.corner(x / patches.tile_width, stages.y / patches.tile_height, stages.item);
  const Halide::Tuple along_row =
      stages.along_row(x % patches.tile_width, warp.varies_by_item ? Halide::Expr(stages.item) : 0);
  return {corner[0] + PatchAxis(warp.x, patches).down_tile(stages.y, real) + along_row[0],
          corner[1] + PatchAxis(warp.y, patches).down_tile(stages.y, real) + along_row[1]};
}

/// Defines `corner`, `along_row`, and `first_tap`, which counts the elements of a patch.
inline void place_windows(WarpStages& stages, const Warp& warp, const Patches& patches, int per_pixel) {
  const Halide::Var tile_x("tile_x"), tile_y("tile_y");
  const PatchAxis across(warp.x, patches), down(warp.y, patches);
  const Halide::Type real = blend_type(warp.fill.type());
  stages.corner(tile_x, tile_y, stages.item) =
      Halide::Tuple(across.corner(tile_x, tile_y, real), down.corner(tile_x, tile_y, real));
  stages.along_row(stages.x, stages.item) =
      Halide::Tuple(across.along_row(stages.x, real), down.along_row(stages.x, real));
  const auto [fixed_x, fixed_y] = window_position(stages, warp, patches, stages.x);
  const auto whole = [&](const Halide::Expr& fixed) {
    return Halide::cast<int>(fixed >> mantissa_bits(real));
  };
  stages.first_tap(stages.x, stages.y, stages.item) =
      (whole(fixed_x) + whole(fixed_y) * patches.pitch) * per_pixel;
}

/// The element of the patch of pixel (x, y) that lies `offset` after its first tap.
inline Halide::Expr from_patch(const WarpStages& stages, const Patches& patches, int per_pixel,
                               const Halide::Expr& x, const Halide::Expr& offset,
                               const Halide::Expr& channel) {
  const Halide::Expr last_window =
      (patches.rows - stages.taps) * patches.pitch + patches.columns - stages.taps;
  const Halide::Expr first =
      unsafe_promise_clamped(stages.first_tap(x, stages.y, stages.item), 0, last_window * per_pixel);
  return stages.patch(first + offset, channel, x / patches.tile_width, stages.y / patches.tile_height,
                      stages.item);
}

}  // namespace halokit::algorithms
