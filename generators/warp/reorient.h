#pragma once

#include "generators/common/transposed_copy.h"

namespace halokit::algorithms {

/// Copies of an image (x, y, channel, item) in another orientation. They move bits, and compute nothing.
struct Reorientation {
  Halide::Func pixels{"pixels"};  ///< The image, at (x, y, channel, square in x, square in y, item).
  TransposedCopy transposed{};
  Halide::Func output{"reoriented"};
};

struct Squares {
  int side;
  int channels;
  int across;  ///< Of a tile, as is the next.
  int down;
};

/// output(x, y) = image(y, x), square by square and tile by tile. Those at the far edges move inside.
inline Reorientation transpose(const Halide::Func& image, const Halide::Expr& width, const Halide::Expr& height,
                               const Halide::Expr& items, const Squares& squares) {
  const int side = squares.side;
  const Halide::Var x("x"), y("y"), channel("channel"), square_x("square_x"), square_y("square_y"), item("item");
  const auto left = [&](const Halide::Expr& square) { return min(square * side, width - side); };
  const auto top = [&](const Halide::Expr& square) { return min(square * side, height - side); };
  Reorientation stages;
  stages.pixels(x, y, channel, square_x, square_y, item) =
      reinterpret(Halide::UInt(image.type().bits()), image(top(square_y) + y, left(square_x) + x, channel, item));
  stages.transposed = transposed_copy(stages.pixels, 1, side, "transposed");
  const auto tiles = [&](const Halide::Expr& extent, int count) { return (extent + side * count - 1) / (side * count); };
  Halide::RDom r({{0, squares.channels}, {0, side}, {0, side}, {0, squares.across}, {0, squares.down},
                  {0, tiles(width, squares.across)}, {0, tiles(height, squares.down)}, {0, items}});
  const Halide::Expr across = r[5] * squares.across + r[3], down = r[6] * squares.down + r[4];
  r.where(across * side < width && down * side < height);
  stages.output(x, y, channel, item) = Halide::undef(image.type());
  stages.output(left(across) + r[1], top(down) + r[2], r[0], r[7]) =
      reinterpret(image.type(), stages.transposed.copy(r[1], r[2], r[0], across, down, r[7]));
  return stages;
}

/// output(x, y) = image(width - 1 - x, y)
inline Halide::Func reverse_rows(const Halide::Func& image, const Halide::Expr& width) {
  const Halide::Var x("x"), y("y"), channel("channel"), item("item");
  Halide::Func output("reoriented");
  output(x, y, channel, item) = image(width - 1 - x, y, channel, item);
  return output;
}

}  // namespace halokit::algorithms
