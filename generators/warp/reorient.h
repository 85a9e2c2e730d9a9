#pragma once

#include <Halide.h>

#include <vector>

namespace halokit::algorithms {

struct Transposition {
  /// (sample, vector, channel, square in x, square in y, item): the rows of the image's squares, and each
  /// step that interleaves them in pairs.
  std::vector<Halide::Func> steps;
  Halide::Func output{"reoriented"};
};

struct Squares {
  int side;
  int channels;
  int across;  ///< Of a tile, as is the next.
  int down;
};

/// output(x, y) = image(y, x), square by square and tile by tile. Those at the far edges move inside.
inline Transposition transpose(const Halide::Func& image, const Halide::Expr& width,
                               const Halide::Expr& height, const Halide::Expr& items,
                               const Squares& squares) {
  const int side = squares.side;
  const Halide::Var x("x"), y("y"), channel("channel"), square_x("square_x"), square_y("square_y"),
      item("item");
  const auto left = [&](const Halide::Expr& square) { return min(square * side, width - side); };
  const auto top = [&](const Halide::Expr& square) { return min(square * side, height - side); };
  Transposition stages;
  stages.steps.emplace_back("square")(x, y, channel, square_x, square_y, item) = reinterpret(
      Halide::UInt(image.type().bits()), image(top(square_y) + x, left(square_x) + y, channel, item));
  for (int done = 1; done < side; done *= 2) {
    const Halide::Func before = stages.steps.back();
    const auto from = [&](int half) -> Halide::Expr {
      return before(x / 2 + y % 2 * (side / 2), y / 2 + half * (side / 2), channel, square_x, square_y, item);
    };
    stages.steps.emplace_back("zipped")(x, y, channel, square_x, square_y, item) =
        select(x % 2 == 0, from(0), from(1));
  }
  const auto tiles = [&](const Halide::Expr& extent, int count) {
    return (extent + side * count - 1) / (side * count);
  };
  Halide::RDom r({{0, squares.channels},
                  {0, side},
                  {0, side},
                  {0, squares.across},
                  {0, squares.down},
                  {0, tiles(width, squares.across)},
                  {0, tiles(height, squares.down)},
                  {0, items}});
  const Halide::Expr across = r[5] * squares.across + r[3], down = r[6] * squares.down + r[4];
  r.where(across * side < width && down * side < height);
  stages.output(x, y, channel, item) = Halide::undef(image.type());
  stages.output(left(across) + r[1], top(down) + r[2], r[0], r[7]) =
      reinterpret(image.type(), stages.steps.back()(r[1], r[2], r[0], across, down, r[7]));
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
