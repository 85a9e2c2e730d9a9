#pragma once

#include "generators/filter/banded_sum.h"
#include "generators/filter/sum_arithmetic.h"

/// A run is some outputs that follow each other along one axis. They share most of their samples, so each
/// sample is loaded once for the whole run.
namespace halokit::algorithms {

struct RunSum {
  int length;  ///< Outputs in a run.
  int band;
  Halide::Func window;   ///< (sample, band, ...): what one band of taps reads.
  Halide::Func weights;  ///< (tap, band)
  Halide::RDom taps;     ///< x: in a band; y: which band.
  Halide::Func sum;
};

/// sum(i, ...) = sum over j of tap(j) * line(i + j, ...), for i from 0 to `length` - 1.
///
/// A single band reads its whole window and all its taps, but uses only those that the factor has. If bands
/// repeat, the factor is at least one long, and the last moves back to end with it. Its taps are still those
/// from the next multiple of a band on, and start with a zero for each sample that has been counted.
inline RunSum run_sum(const std::string& name, const Halide::Func& line, const Factor& factor, int length,
                      const Banding& banding) {
  using Halide::Expr;
  const std::vector<Halide::Var> here = line.args();
  const Halide::Var i = here[0], band("band");
  const auto with_first = [&](std::vector<Expr> first) {
    first.insert(first.end(), here.begin() + 1, here.end());
    return first;
  };
  const Expr bands = banding.repeats ? (factor.length + banding.length - 1) / banding.length : 1;
  RunSum run{length,
             banding.length,
             Halide::Func(name + "_window"),
             Halide::Func(name + "_weights"),
             Halide::RDom(0, banding.length, 0, bands, name + "_tap"),
             Halide::Func(name)};
  Halide::RDom& r = run.taps;
  if (!banding.repeats) r.where(r.x < factor.length);
  const Expr first = banding.repeats ? min(band * banding.length, factor.length - banding.length) : 0;
  run.window(with_first({i, band})) = line(with_first({first + i}));
  run.weights(i, band) = factor.tap(band * banding.length + i);
  run.sum(here) = Halide::cast(line.type(), 0);
  run.sum(here) += run.weights(r.x, r.y) * run.window(with_first({i + r.x, r.y}));
  return run;
}

/// A tile of `abi::tile_runs` runs along one axis, for each of `lanes` places across it. Neighbours along the
/// axis lie `step` apart, so that runs of several channels are interleaved.
struct RunTile {
  int length;  ///< Outputs in a run.
  int lanes;
  Halide::Expr step;  ///< It divides the count of runs.

  Halide::Var i{"i"}, lane{"lane"}, run{"run"}, tile_along{"tile_along"}, tile_across{"tile_across"},
      item{"item"};
  Halide::RDom places{};  ///< (i, lane, run)
  Halide::Func tile{"tile"};
  Halide::Func output{"filtered"};  ///< (along, across, item)

  [[nodiscard]] int extent() const { return abi::tile_runs * length; }
  [[nodiscard]] std::vector<Halide::Var> here() const {
    return {i, lane, run, tile_along, tile_across, item};
  }

  /// The steps before a run's first output in its tile, and which of the interleaved lines it is on.
  [[nodiscard]] Halide::Expr start(const Halide::Expr& which) const { return which / step * length; }
  [[nodiscard]] Halide::Expr phase(const Halide::Expr& which) const { return which % step; }
  /// Where in the tile the sample that is `index` steps into a run lies.
  [[nodiscard]] Halide::Expr place(const Halide::Expr& which, const Halide::Expr& index) const {
    return start(which) * step + phase(which) + index * step;
  }

  /// Defines `output`, of that extent along the axis, from `values`, which is indexed by `here`.
  void collect(const Halide::Func& values, const Halide::Expr& out_extent) {
    const Halide::Var along("along"), across("across");
    places = Halide::RDom(0, length, 0, lanes, 0, abi::tile_runs, "places");
    places.where(tile_along * extent() + place(places.z, 0) < out_extent);
    tile(along, across, tile_along, tile_across, item) = Halide::undef(values.type());
    tile(unsafe_promise_clamped(place(places.z, places.x), 0, extent() - 1), places.y, tile_along,
         tile_across, item) = values(places.x, places.y, places.z, tile_along, tile_across, item);
    output(along, across, item) =
        tile(along % extent(), across % lanes, along / extent(), across / lanes, item);
  }
};

}  // namespace halokit::algorithms
