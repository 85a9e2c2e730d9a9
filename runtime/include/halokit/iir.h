#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "halokit/fir.h"

/// Signals are as in halokit/fir.h. A filter is from 1 to 1024 second-order sections, each a row of the real
/// numbers b0, b1, b2, a0, a1, a2. It must be stable: a pole on or outside the unit circle is refused.
namespace halokit {

struct IirOptions {
  /// Filters forwards and then backwards, which squares the gain and leaves no delay. Each end is first
  /// extended by its odd reflection, of up to 6 * sections + 3 samples, and the signals must be longer than
  /// that. This is `scipy.signal.sosfiltfilt`.
  bool zero_phase = false;
};

/// Applies each section in turn, starting from rest, as `scipy.signal.sosfilt` does:
/// a0 y[n] = b0 x[n] + b1 x[n - 1] + b2 x[n - 2] - a1 y[n - 1] - a2 y[n - 2].
///
/// The output has the signals' shape; memory and types are as for `fir`. The recursion is in float64 whatever
/// the types, so an output is off by its own rounding and by what that recursion loses. That is about
/// 1e-15 / d^2 of the largest value at any section, where d is the least distance from a pole to 1 or -1:
/// 1e-10 for a high-pass at 0.5 Hz in 1 kHz. With `zero_phase`, the first pass is rounded like the output
/// too, or to float32 for integers.
///
/// A NaN or infinity reaches every later output of its channel, and with `zero_phase` all of them.
void iir(ConstView signals, ConstView sections, View out, const IirOptions& options = {},
         const Execution& execution = {});

/// Filters an endless signal block by block. Each output has its block's shape, and end to end they are those
/// of one call of `iir`. The rest is as for `FirStream`.
class IirStream {
 public:
  IirStream(ConstView sections, std::int64_t channels);
  IirStream(IirStream&&) noexcept;
  IirStream& operator=(IirStream&&) noexcept;
  ~IirStream();

  void process(ConstView block, View out, const Execution& execution = {});
  void reset();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Float64 sections, for signals of `rate` samples a second.
/// - "notch:HZ" or "notch:HZ,Q" is `scipy.signal.iirnotch`. It is HZ / Q wide at -3 dB; Q defaults to 30.
/// - "butter-lowpass:HZ", "butter-highpass:HZ", "butter-bandpass:LO,HI" and "butter-bandstop:LO,HI" have the
///   response of `scipy.signal.butter` with that `order`, from 1 to 64. The gain at a cut-off is -3 dB.
Array iir_sections(std::string_view design, double rate, int order = 4);

}  // namespace halokit
