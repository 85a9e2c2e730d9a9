#pragma once

#include <bit>
#include <functional>
#include <vector>

#include "generators/warp/abi.h"
#include "generators/warp/interpolate.h"

namespace halokit::algorithms {

using abi::position_places;

/// One source coordinate of an output's first tap, as int64 fixed-point numbers.
struct Coordinate {
  Halide::Expr per_column;
  Halide::Expr per_row;
  Halide::Expr start;

  /// Unsigned, so that it may wrap where a schedule computes past the output's edge.
  [[nodiscard]] Halide::Expr at(const Halide::Expr& x, const Halide::Expr& y) const {
    const auto wide = [](const Halide::Expr& value) { return Halide::cast<std::uint64_t>(value); };
    return wide(start) + wide(per_row) * wide(y) + wide(per_column) * wide(x);
  }
};

inline Halide::Expr whole_part(const Halide::Expr& position) {
  return Halide::cast<int>(Halide::cast<std::int64_t>(position) >> position_places);
}

/// The low bits of a position, with the places that `fraction_of` takes for `real`.
inline Halide::Expr with_places_of(Halide::Type real, const Halide::Expr& position) {
  const int dropped = position_places - mantissa_bits(real);
  return Halide::cast(Halide::UInt(real.bits()), dropped > 0 ? position >> dropped : position << -dropped);
}

struct Warp {
  Halide::Func image;  ///< (x, y, channel, item)
  Halide::Expr width;
  Halide::Expr height;
  Halide::Expr fill;
  Coordinate x;
  Coordinate y;
  int taps;  ///< Along each axis: 1, 2 or 4.
  /// Whether the coordinates depend on the Var "item", as may the next.
  bool varies_by_item = false;
  Halide::Expr upside_down = Halide::cast<bool>(0);  ///< The coordinates count rows from the last.

  [[nodiscard]] Halide::Expr sample(const Halide::Expr& column, const Halide::Expr& row,
                                    const Halide::Expr& channel) const {
    const Halide::Expr stored = row * select(upside_down, -1, 1) + select(upside_down, height - 1, 0);
    return image(column, unsafe_promise_clamped(stored, 0, height - 1), channel, Halide::Var("item"));
  }

  [[nodiscard]] Halide::Expr holds(const Halide::Expr& column, const Halide::Expr& row) const {
    return column >= 0 && column < width && row >= 0 && row < height;
  }
};

/// A vector gives a pixel of several channels this many lanes.
constexpr int pixel_lanes = 4;

struct WarpStages {
  int taps;
  Halide::Var x{"x"}, y{"y"}, channel{"channel"}, item{"item"}, word{"word"}, tap_y{"tap_y"};
  Halide::Func patch{"patch"};           ///< Not defined by `warp_by_gathering`.
  std::vector<Halide::RDom> fillings{};  ///< The domain of each update of `patch`.
  Halide::Func corner{"corner"};         ///< Likewise: where in its patch a tile starts.
  Halide::Func along_row{"along_row"};   ///< Likewise: how far each column of a tile moves on.
  Halide::Func first_tap{"first_tap"};   ///< Where an output's window starts.
  /// Where lanes share them: the fractions of that position if linear, and else the weights. Those of x come
  /// first.
  Halide::Func weights{"weights"};
  Halide::Func columns{"columns"};   ///< Likewise: (sample of a row of the window, x, y, item), blended down.
  Halide::Func rows{"window_rows"};  ///< What those are blended from: (sample, x, tap_y, y, item).
  Halide::Func window{"window"};     ///< (word, tap_y, x, y, channel, item); a word is one or more taps.
  Halide::Func value{"value"};
  Halide::Func is_skipped{"is_skipped"};      ///< With groups of pixels: 1 for a tile that is only filled.
  Halide::RDom unless_skipped{0, 1, "once"};  ///< With patches: the domain of its update.
  Halide::Func output{"warped"};

  [[nodiscard]] std::vector<Halide::Var> here() const { return {x, y, channel, item}; }
};

/// The value at those fractions of the way between the middle taps of a window, from tap(i, j) - `bias`.
inline Halide::Expr blend(int taps, const std::function<Halide::Expr(int, int)>& tap,
                          const Halide::Expr& fraction_x, const Halide::Expr& fraction_y, float bias = 0) {
  if (taps == 1) return tap(0, 0);
  std::vector<Halide::Expr> rows;
  for (int j = 0; j < taps; ++j) {
    std::vector<Halide::Expr> row(taps);
    for (int i = 0; i < taps; ++i) row[i] = Halide::cast(fraction_x.type(), tap(i, j));
    rows.push_back(bias == 0 ? interpolate(row, fraction_x) : interpolate_biased(row, fraction_x, bias));
  }
  return interpolate(rows, fraction_y);
}

/// A blend as a sample of `type`. Only a cubic one needs to saturate, but a CPU narrows fastest if it does.
inline Halide::Expr sample_of_blend(Halide::Type type, const Halide::Expr& blended, bool saturates) {
  if (type.is_float() || !blended.type().is_float()) return Halide::cast(type, blended);
  const Halide::Expr whole = Halide::cast<int>(round(blended));
  return saturates ? saturating_cast(type, whole) : Halide::cast(type, whole);
}

/// The same for a CPU's vectors, whose `round` is slow. Adding 1.5 * 2^23 leaves the rounded number in the
/// low bits. A GPU's compiler might add it too early, whatever is strict.
inline Halide::Expr sample_in_lanes(Halide::Type type, const Halide::Expr& blended, bool saturates) {
  using Halide::Internal::Call;
  if (type.is_float() || !blended.type().is_float()) return Halide::cast(type, blended);
  constexpr float rounder = 0x1.8p23F;
  // `strict_float` would reach into the blend too.
  const Halide::Expr sum =
      Call::make(blended.type(), Call::strict_add, {blended, rounder}, Call::PureIntrinsic);
  const Halide::Expr bits = Halide::reinterpret<int>(sum);
  return saturates ? saturating_cast(type, bits - std::bit_cast<int>(rounder)) : Halide::cast(type, bits);
}

/// One of the samples that were read as a word.
inline Halide::Expr tap_of_word(const Halide::Expr& word, Halide::Type type, const Halide::Expr& index) {
  const Halide::Expr bits = reinterpret(Halide::UInt(word.type().bits()), word);
  const Halide::Expr shift = Halide::cast<std::uint32_t>(index * type.bits());
  // Staying 32 bits wide saves narrowing each tap only to widen it again.
  const Halide::Expr half =
      Halide::cast<std::uint32_t>(word.type().bits() > 32 ? bits >> (shift / 32 * 32) : bits);
  if (type.is_float()) return reinterpret(type, half);
  const Halide::Expr at_top = half << (32 - type.bits() - shift % 32);
  return Halide::cast<int>(Halide::cast(type.with_bits(32), at_top) >> (32 - type.bits()));
}

/// The sample from `window`, given the fixed-point position of its first tap.
inline Halide::Expr blend_window(const WarpStages& stages, Halide::Type type, int word_taps,
                                 const Halide::Expr& fixed_x, const Halide::Expr& fixed_y) {
  using Halide::Expr;
  const auto tap = [&](int i, int j) -> Expr {
    Expr word = stages.window(i / word_taps, j, stages.x, stages.y, stages.channel, stages.item);
    return word_taps == 1 ? word : tap_of_word(word, type, i % word_taps);
  };
  const Halide::Type real = blend_type(type);
  return sample_of_blend(
      type, blend(stages.taps, tap, fraction_of(fixed_x, real), fraction_of(fixed_y, real)), stages.taps > 2);
}

/// Inverse mapping that tests every tap against the image's edges. It takes any map.
inline WarpStages warp_by_gathering(const Warp& warp) {
  WarpStages stages{warp.taps};
  const Halide::Type type = warp.fill.type();
  const Halide::Type real = blend_type(type);
  const Halide::Expr source_x = warp.x.at(stages.x, stages.y);
  const Halide::Expr source_y = warp.y.at(stages.x, stages.y);
  stages.first_tap(stages.x, stages.y, stages.item) =
      Halide::Tuple(whole_part(source_x), whole_part(source_y));
  const Halide::Tuple first = stages.first_tap(stages.x, stages.y, stages.item);
  const Halide::Expr column = first[0] + stages.word;
  const Halide::Expr row = first[1] + stages.tap_y;
  stages.window(stages.word, stages.tap_y, stages.x, stages.y, stages.channel, stages.item) =
      select(warp.holds(column, row),
             warp.image(clamp(column, 0, warp.width - 1), clamp(row, 0, warp.height - 1), stages.channel,
                        stages.item),
             warp.fill);
  stages.value(stages.here()) =
      blend_window(stages, type, 1, with_places_of(real, source_x), with_places_of(real, source_y));
  stages.output(stages.here()) = stages.value(stages.here());
  return stages;
}

}  // namespace halokit::algorithms
