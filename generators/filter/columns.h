#pragma once

#include "generators/common/extend.h"

namespace halokit::algorithms {

/// The columns of a source, continued above and below by its border. Their samples are read where they lie,
/// with no copy of a tile.
struct Columns {
  Source source;
  Halide::Expr border;  ///< An `abi::BorderCode`.
  Halide::Expr fill;    ///< Samples are read as its type.
  /// Neighbours in a column lie this many rows apart, as those of a transposed image with channels do.
  Halide::Expr step = 1;

  [[nodiscard]] Halide::Expr may_fill() const { return border == abi::border_constant; }

  /// Which of a column's own samples stands at `index`; -1 for the fill.
  [[nodiscard]] Halide::Expr place_of(const Halide::Expr& index) const {
    const Halide::Expr size = source.height / step;
    return fold_if_outside(index, size, fold(index, size, border));
  }

  /// `place` is not -1, and `phase` is less than `step`.
  [[nodiscard]] Halide::Expr read(const Halide::Expr& u, const Halide::Expr& place,
                                  const Halide::Expr& phase = 0) const {
    return source.read(unsafe_promise_clamped(u, 0, source.width - 1),
                       unsafe_promise_clamped(place * step + phase, 0, source.height - 1),
                       [&](const Halide::Expr& value) { return Halide::cast(fill.type(), value); });
  }

  /// The same where `u` or `place` may be -1. A schedule that specializes on `may_fill` spares other borders
  /// the test.
  [[nodiscard]] Halide::Expr read_or_fill(const Halide::Expr& u, const Halide::Expr& place,
                                          const Halide::Expr& phase = 0) const {
    return select(may_fill(), select(u < 0 || place < 0, fill, read(max(u, 0), max(place, 0), phase)),
                  read(u, place, phase));
  }
};

}  // namespace halokit::algorithms
