#pragma once

#include "generators/volume/bricks.h"

namespace halokit::algorithms {

struct VolumeTaps {
  Halide::Func values;  ///< (row, column, plane)
  Triple count;
  Halide::Expr channels;  ///< Taps that are neighbours in a row lie this many samples apart.
};

struct VolumeSum {
  struct Band {
    Halide::RDom taps;     ///< (row in the band, column, plane, band)
    Halide::Func weights;  ///< Likewise.
  };

  Halide::Func sum{"sum"};
  std::vector<Band> bands{};  ///< One for each of the first updates of `sum`.
};

/// The correlation of the staged bricks with the taps, plus `earlier` if it is to `accumulate`.
///
/// As in `banded_sum`, whole bands of rows come first, and then the one shorter band that completes them.
inline VolumeSum correlate_bricks(const Bricks& bricks, const VolumeTaps& taps, int band, bool repeats,
                                  const Halide::Func& earlier, const Halide::Expr& accumulate) {
  using Halide::Expr;
  const Halide::Var j("j"), i("i"), k("k"), which("which");
  const std::vector<Halide::Var> here = bricks.here();
  VolumeSum stages;
  stages.sum(here) = Halide::cast(earlier.type(), 0);
  for (int length = band; length > 0; --length) {
    const bool whole = length == band;
    const Expr needed = whole ? taps.count.y >= band : taps.count.y % band == length;
    const Halide::RDom r(0, length, 0, taps.count.u, 0, select(needed, taps.count.z, 0), 0,
                         whole && repeats ? max(taps.count.y / band, 1) : 1, "band" + std::to_string(length));
    const Expr first = !whole && repeats ? (taps.count.y - 1) / band : 0;
    Halide::Func weights("weights" + std::to_string(length));
    weights(j, i, k, which) = taps.values((first + which) * band + j, i, k);
    stages.sum(here) += weights(r.x, r.y, r.z, r.w) *
                        bricks.neighbour({r.y * taps.channels, (first + r.w) * band + r.x, r.z});
    stages.bands.push_back({r, weights});
  }
  const Halide::RDom once(0, select(accumulate, 1, 0), "once");
  stages.sum(here) += select(once == 0, earlier(bricks.nearest_place()), 0);
  return stages;
}

}  // namespace halokit::algorithms
