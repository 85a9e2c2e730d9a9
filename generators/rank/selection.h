#pragma once

#include "generators/volume/bricks.h"

namespace halokit::algorithms {

/// Keys in one array, with their border, and where the samples under a footprint lie from its first corner.
/// Every output of every brick has its whole window in the array.
struct KeysUnderFootprint {
  Halide::Func keys;
  Halide::Expr size;
  Halide::Expr row_stride, plane_stride, item_stride;
  Halide::Func offsets;
  Halide::Expr count;

  /// Key `index` of the window of the output `here`.
  [[nodiscard]] Halide::Expr at(const Bricks& bricks, const Halide::Expr& index) const {
    const std::vector<Halide::Expr> place = bricks.place();
    const Halide::Expr first =
        place[0] + place[1] * row_stride + place[2] * plane_stride + place[3] * item_stride;
    return reinterpret(Halide::Int(keys.type().bits()),
                       keys(unsafe_promise_clamped(first + offsets(index), 0, size - 1)));
  }
};

/// A stage that is defined on `here`, and the loops of its update.
struct Reduction {
  Halide::Func values;
  std::vector<Halide::RVar> loops;
};

struct Selection {
  std::vector<Reduction> stages;
  Halide::Expr key;
};

inline Selection select_highest(const Bricks& bricks, const KeysUnderFootprint& window) {
  const Halide::RDom r(0, window.count, "under");
  const Halide::Expr key = window.at(bricks, r);
  Halide::Func highest("highest");
  highest(bricks.here()) = key.type().min();
  highest(bricks.here()) = max(highest(bricks.here()), key);
  return {{{highest, {r.x}}}, highest(bricks.here())};
}

/// The median is the highest candidate that has at most half the keys below it. Each round counts those below
/// one candidate: the next bit of the median, or if the keys are fewer than their bits, the next key.
///
/// With `has_nan`, the highest key of the type stands for NaN. It is the result unless the median `skips` it.
/// So many keys are counted `together` in their own narrow type, and only that sum is widened.
inline Selection select_median(const Bricks& bricks, const KeysUnderFootprint& window, bool has_nan,
                               const Halide::Expr& skips, int together) {
  using Halide::cast;
  using Halide::Expr;
  const std::vector<Halide::Var> here = bricks.here();
  const Halide::Type type = Halide::Int(window.keys.type().bits());
  const Halide::Type counts = type.bits() > 16 ? type : Halide::UInt(16);
  const auto counted = [&](const Expr& so_far, const Expr& test) { return so_far + cast(counts, test); };
  Selection selection;
  Expr numbers = cast(counts, window.count);
  if (has_nan) {
    const Halide::RDom r(0, window.count, "looked_at");
    Halide::Func found("numbers");
    found(here) = cast(counts, 0);
    found(here) = counted(found(here), window.at(bricks, r) != type.max());
    selection.stages.push_back({found, {r.x}});
    numbers = found(here);
  }

  // A round has one more step than there are whole groups of keys, which counts the rest and takes stock.
  const Expr groups = window.count / together;
  const Expr by_keys = window.count < type.bits();
  const Halide::RDom r(0, groups + 1, 0, min(window.count, type.bits()), "counted");
  Halide::Func search("search");
  search(here) = {type.min(), select(by_keys, window.at(bricks, 0), cast(type, 0)), cast(counts, 0)};
  const Expr best = search(here)[0], candidate = search(here)[1], below = search(here)[2];
  const auto is_below = [&](const Expr& index) { return window.at(bricks, index) < candidate; };
  Expr in_group = cast(type, 0), in_rest = cast(type, 0);
  for (int member = 0; member < together; ++member) {
    const Expr index = r.x * together + member, rest = groups * together + member;
    in_group += cast(type, is_below(clamp(Halide::likely(index), 0, window.count)));
    if (member + 1 < together)
      in_rest += cast(type, rest < window.count && is_below(clamp(rest, 0, window.count)));
  }
  const Expr better = select(counted(below, in_rest) <= numbers / 2, max(best, candidate), best);
  const Halide::Type bits = Halide::UInt(type.bits());
  const Expr next_bit = reinterpret(type, cast(bits, 1) << cast(bits, max(type.bits() - 2 - r.y, 0)));
  const Expr next = select(by_keys, window.at(bricks, min(r.y + 1, window.count - 1)), better ^ next_bit);
  const Expr is_counting = r.x < groups;
  search(here) = {select(is_counting, Halide::likely(best), better),
                  select(is_counting, Halide::likely(candidate), next),
                  select(is_counting, Halide::likely(counted(below, in_group)), cast(counts, 0))};
  selection.stages.push_back({search, {r.x, r.y}});
  selection.key = select(skips || numbers == cast(counts, window.count), best, type.max());
  return selection;
}

}  // namespace halokit::algorithms
