#pragma once

#include <functional>

#include "core/views.h"
#include "exec/call.h"
#include "halokit/border.h"

namespace halokit {

/// The samples that the outputs of a filter read: output m has `reach` + 1, up to (m * down + delay) / up.
struct SignalWindows {
  std::int64_t up = 1;
  std::int64_t down = 1;
  std::int64_t delay = 0;
  std::int64_t reach = 0;

  [[nodiscard]] std::int64_t start(std::int64_t output) const { return (output * down + delay) / up - reach; }
  /// The outputs whose windows end before that sample.
  [[nodiscard]] std::int64_t ending_before(std::int64_t sample) const {
    return ceil_div(std::max<std::int64_t>(sample * up - delay, 0), down);
  }
  /// Of a signal of that length.
  [[nodiscard]] std::int64_t outputs_of(std::int64_t samples) const { return ceil_div(samples * up, down); }
};

/// Some outputs, and samples that their windows touch.
struct SignalPiece {
  ConstView signals;
  View out;
  std::int64_t first_sample = 0;  ///< Where those lie in the whole signal.
  std::int64_t first_output = 0;
};

using PieceFilter = std::function<void(const SignalPiece&)>;

/// Cuts a piece into up to three whose windows lie whole in their signals, and hands them to `filter`. Those
/// at the ends read a copy that `border` extends. The output may overlap the signals.
void filter_whole_windows(const Call& call, const SignalWindows& windows, Border border,
                          const SignalPiece& piece, const PieceFilter& filter);

/// The same for a `filter` that takes zeros beyond the ends by itself.
inline void filter_with_border(const Call& call, const SignalWindows& windows, Border border,
                               const SignalPiece& piece, const PieceFilter& filter) {
  if (border == Border::constant) return filter(piece);
  filter_whole_windows(call, windows, border, piece, filter);
}

}  // namespace halokit
