#pragma once

#include <optional>

#include "exec/staging.h"
#include "halokit/fir.h"
#include "ops/filter/taps.h"
#include "ops/signal/windows.h"

namespace halokit {

/// The channels of the output. Throws unless the taps and options fit signals of `channels` rows.
std::int64_t checked_channels(std::int64_t channels, Shape taps, const FirOptions& options);

/// They may have no samples.
void check_signal_shape(Shape signals);
/// Either may have no samples. Returns the type of the sums.
DType check_signals(const ConstView& signals, const View& out, Shape expected);

inline SignalWindows fir_windows(Shape taps, const FirOptions& options) {
  return {1, options.decimate, options.zero_phase ? taps.columns / 2 : 0, taps.columns - 1};
}

/// The user's taps on the host, checked, in the type of the sums.
class FirTaps {
 public:
  FirTaps(const Call& call, const ConstView& taps, DType sums, const FirOptions& options);

  /// Dense. The rows of any imaginary parts follow those of the real ones.
  [[nodiscard]] const ConstView& rows() const { return checked_.view(); }
  /// From a copy of those: with the shape that was given, and in correlation order.
  static ConstView as_used(ConstView rows, Shape given);

 private:
  std::optional<StagedInput> planes_;
  Taps checked_;
};

}  // namespace halokit
