#pragma once

#include "generators/rank/network.h"
#include "generators/volume/bricks.h"

namespace halokit::algorithms {

/// A rank of the staged keys in a box of `side` by `side` by `planes`. One update makes all the rows of a
/// worker: `sliding` takes the keys of each row that they read, and gives a result for each `side` rows.
inline Halide::Func rank_of_bricks(const Bricks& bricks, int side, int planes, const Halide::Expr& channels,
                                   const std::function<Keys(const std::vector<Keys>&)>& sliding) {
  std::vector<Keys> rows(bricks.shape.rows + side - 1);
  std::vector<Halide::Expr> places;
  for (int y = 0; y < std::ssize(rows); ++y) {
    for (int i = 0; i < side * planes; ++i)
      rows[y].push_back(bricks.neighbour({i % side * channels, y, i / side}, 0));
    if (y < bricks.shape.rows) places.emplace_back(y);
  }
  const std::vector<Halide::Var> here = bricks.here();
  std::vector<Halide::Expr> scattered(here.begin(), here.end());
  scattered[2] = Halide::scatter(places);
  Halide::Func ranked("ranked");
  ranked(here) = Halide::undef(bricks.staged.type());
  ranked(scattered) = Halide::gather(sliding(rows));
  return ranked;
}

}  // namespace halokit::algorithms
