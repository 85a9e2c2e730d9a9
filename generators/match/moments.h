#pragma once

#include "generators/common/numbers.h"
#include "generators/match/abi.h"

namespace halokit::algorithms {

struct MomentsStages {
  Halide::RDom samples{};           ///< x: along a segment, a lane at a time; y: down a group of rows.
  Halide::Func partial{"partial"};  ///< (lane, segment, group, item): a tuple of the moments.
  Halide::Func total{"total"};      ///< Like the output, whose storage it spares the updates.
  Halide::Func output{"moments"};   ///< (`abi::Moment`, segment, group, item)
};

/// The moments of each segment of `abi::moment_segment` columns in each group of `group_rows` rows, in
/// float64. Both images are first centred on their own first sample. Given `centres` (0 or 1, item), they are
/// centred on those, and pairs with a NaN are left out.
inline MomentsStages sum_moments(const Halide::Func& a, const Halide::Func& b, const Halide::Expr& width,
                                 const Halide::Expr& height, const Halide::Expr& group_rows, int lanes,
                                 const Halide::Func& centres) {
  using Halide::Expr;
  const Halide::Var moment("moment"), lane("lane"), segment("segment"), group("group"), item("item");
  MomentsStages stages;
  Halide::RDom& r = stages.samples =
      Halide::RDom(0, (min(width, abi::moment_segment) + lanes - 1) / lanes, 0, group_rows);
  const Expr x = segment * abi::moment_segment + r.x * lanes + lane, y = group * group_rows + r.y;
  r.where(y < height);
  r.where(Halide::likely(x < width));
  const auto sample = [&](const Halide::Func& image) -> Expr {
    return image(unsafe_promise_clamped(x, 0, width - 1), unsafe_promise_clamped(y, 0, height - 1), item);
  };
  const bool skips = centres.defined();
  const Expr counts = skips ? !has_nan_bits(sample(a)) && !has_nan_bits(sample(b)) : Expr();
  const auto centred = [&](const Halide::Func& image, int side) {
    const Expr centre = skips ? Expr(centres(side, item)) : Halide::cast<double>(image(0, 0, item));
    const Expr difference = strict_float(Halide::cast<double>(sample(image)) - centre);
    return skips
               ? Halide::reinterpret<double>(select(counts, Halide::reinterpret<std::int64_t>(difference), 0))
               : difference;
  };
  const Expr first = centred(a, 0), second = centred(b, 1),
             pair = skips ? Halide::cast<double>(counts) : Expr(0.0);
  stages.partial(lane, segment, group, item) = Halide::Tuple(std::vector(abi::moment_count, Expr(0.0)));
  stages.partial(lane, segment, group, item) +=
      Halide::Tuple(first, second, first * first, second * second, first * second, pair);

  const Halide::RDom each(0, lanes);
  stages.total(moment, segment, group, item) +=
      mux(moment, Halide::Tuple(stages.partial(each, segment, group, item)));
  stages.output(moment, segment, group, item) = stages.total(moment, segment, group, item);
  return stages;
}

}  // namespace halokit::algorithms
