#pragma once

#include <optional>

#include "exec/scratch.h"
#include "generators/match/abi.h"
#include "window_sums_variants.h"

namespace halokit {

using abi::match_unit;

/// A chunk of an image less one of its own values, as floats. Samples outside it, or non-finite, are marked
/// as missing, and add nothing to a sum of products.
class CentredImage {
 public:
  CentredImage(const Call& call, Shape shape, DType dtype);

  /// Takes `shape` from (left, top) of `source` on. The value that is subtracted depends only on `source`.
  void load(const Call& call, const ConstView& source, std::int64_t left, std::int64_t top,
            Shape shape) const;

  /// Its columns are rounded up to `match_unit`.
  [[nodiscard]] const View& view() const { return view_; }

 private:
  Scratch samples_;
  View view_;
};

/// The sum and the sum of squares of each window of a centred image, in float64.
class WindowSums {
 public:
  WindowSums(const Call& call, DType dtype, Shape window, Shape positions);

  /// For up to as many positions, and a window that is no wider.
  void run(const Call& call, const ConstView& centred, Shape window, Shape positions) const;

  /// Channel 0 has the sums, and channel 1 the squares.
  [[nodiscard]] const View& view() const { return view_; }

 private:
  const variants::window_sums_variant& variant_;
  std::optional<Scratch> columns_;
  Scratch windows_;
  View view_;
};

/// Two planes of float64 in `storage`, which has room for `padded(shape)` twice over.
View planar_pair(const Scratch& storage, Shape shape);

/// Rounded up to `match_unit`, with an odd number of units in a row, which keeps a column out of one cache
/// set.
Shape padded(Shape shape);

}  // namespace halokit
