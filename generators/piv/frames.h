#pragma once

#include "generators/common/source.h"
#include "generators/piv/gaps.h"

/// What is done to frames before they are correlated.
namespace halokit::algorithms {

struct LoadStages {
  Halide::Func level{"level"};  ///< (item)
  Halide::Func output{"loaded"};
};

/// output = source + offsets - level in float32, or NaN where that is not finite. The level is the one of
/// nine pixels that is nearest to zero. Taking it off in float64 keeps the contrast on a high pedestal.
inline LoadStages load_frames(const Source& source, const Halide::Func& offsets) {
  using Halide::Expr;
  const Halide::Var x("x"), y("y");
  const Halide::Var item = source.batch.front();
  const auto exact = [&](const Expr& column, const Expr& row) {
    return strict_float(source.read(column, row, [](const Expr& value) {
      return Halide::cast<double>(value);
    }) + offsets(column, row));
  };
  Expr nearest;
  for (int place = 0; place < 9; ++place) {
    const Expr sample =
        exact(source.width * (2 * (place % 3) + 1) / 6, source.height * (2 * (place / 3) + 1) / 6);
    const Expr bits = Halide::reinterpret<std::int64_t>(sample);
    const Expr sign_off = Halide::Int(64).max();
    nearest = place == 0 ? bits : select((bits & sign_off) < (nearest & sign_off), bits, nearest);
  }
  LoadStages stages;
  stages.level(item) =
      Halide::reinterpret<double>(select(has_finite_bits(Halide::reinterpret<double>(nearest)), nearest, 0));
  const Expr value = Halide::cast<float>(strict_float(exact(x, y) - stages.level(item)));
  stages.output(x, y, item) = or_nan(has_finite_bits(value), value);
  return stages;
}

struct MomentsOfFrames {
  Halide::Func cells{"cell_moments"};      ///< (x, y, power, plane), within `abi::moment_spacing`.
  Halide::Func columns{"column_moments"};  ///< (x, 0, power, plane)
  Halide::Func totals{"frame_moments"};    ///< (0, 0, power, plane)
};

/// The sums of the powers of each plane's finite pixels.
inline MomentsOfFrames frame_moments(const Halide::Func& frames, const Halide::Expr& width,
                                     const Halide::Expr& height) {
  constexpr int side = abi::moment_spacing;
  const Halide::Var x("x"), y("y"), power("power"), plane("plane");
  const Halide::RDom tiles(0, (width + side - 1) / side, 0, (height + side - 1) / side, "tiles"),
      along(0, side, "along");
  const Halide::Expr column = tiles.x * side + x, row = tiles.y * side + y;
  const Halide::Expr pixel = frames(min(column, width - 1), min(row, height - 1), plane);
  const Halide::Expr counts = column < width && row < height && has_finite_bits(pixel);
  const Halide::Expr value = or_else(counts, pixel, 0);
  MomentsOfFrames stages;
  stages.cells(x, y, power, plane) = sum(mux(power, {select(counts, 1.0f, 0.0f), value, value * value}));
  stages.columns(x, y, power, plane) = sum(stages.cells(x, along, power, plane));
  stages.totals(x, y, power, plane) = sum(stages.columns(along, 0, power, plane));
  return stages;
}

/// `adjustment` is an `abi::Adjustment`. A pixel of `a` that is NaN stays so.
inline Halide::Func adjust_frames(const Halide::Expr& adjustment, const Halide::Func& a,
                                  const Halide::Func& b, const Halide::Func& moments,
                                  const Halide::Expr& factor) {
  using Halide::Expr;
  const Halide::Var x("x"), y("y"), plane("plane");
  const Expr count = max(moments(0, plane), 1.0f), mean = moments(1, plane) / count;
  const Expr variance = max(moments(2, plane) / count - mean * mean, 0.0f);
  const Expr own = a(x, y, plane), other = b(x, y, plane);
  Halide::Func output("adjusted");
  output(x, y, plane) =
      or_nan(!has_nan_bits(own), mux(adjustment, {own + other, max(own, other), own - other, own * own,
                                                  min(own, mean + factor * sqrt(variance)),
                                                  own / sqrt(max(other + factor * variance, 1e-36f))}));
  return output;
}

}  // namespace halokit::algorithms
