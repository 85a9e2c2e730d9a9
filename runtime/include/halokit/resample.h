#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "halokit/fir.h"

/// Signals are as in halokit/fir.h.
namespace halokit {

/// The output has `up` samples for each `down` of the input. In lowest terms, both are from 1 to 2^19.
struct Ratio {
  std::int64_t up = 1;
  std::int64_t down = 1;
};

struct ResampleOptions {
  /// One row of up to 2^24 finite taps at `up` times the input's rate, with a gain of 1. The default is
  /// SciPy's: a low-pass at the lower Nyquist frequency, of 20 * max(up, down) + 1 taps under a Kaiser window
  /// with a beta of 5.
  std::optional<ConstView> taps = {};
  Border border = Border::constant;  ///< As for `fir`.
};

/// The shape of the output of `resample`: it has ceil(samples * up / down) columns.
Shape resample_shape(Shape signals, Ratio ratio, const ResampleOptions& options = {});

/// out[c, m] = up * sum over n of taps[m * down + (length - 1) / 2 - n * up] * signals[c, n], with the ratio
/// in lowest terms. This is `scipy.signal.resample_poly`; as there, a ratio of 1 copies the signals.
///
/// Memory and types are as for `fir`. With e = 2^-24 or 2^-53 for the type of the sums, an output is off by
/// at most (length / up + 4) * e times the sum of its terms' magnitudes. A NaN or infinity reaches the
/// outputs whose taps cover it, and may reach those within 16 outputs and two samples of these.
void resample(ConstView signals, Ratio ratio, View out, const ResampleOptions& options = {},
              const Execution& execution = {});

/// Resamples an endless signal block by block. The outputs, end to end and with those of `flush`, are those
/// of one call of `resample`. The rest is as for `FirStream`.
class ResampleStream {
 public:
  ResampleStream(Ratio ratio, std::int64_t channels, const ResampleOptions& options = {});
  ResampleStream(ResampleStream&&) noexcept;
  ResampleStream& operator=(ResampleStream&&) noexcept;
  ~ResampleStream();

  [[nodiscard]] Shape output_shape(std::int64_t samples, bool is_complex = false) const;
  void process(ConstView block, View out, const Execution& execution = {});

  [[nodiscard]] Shape flush_shape() const;
  void flush(View out, const Execution& execution = {});

  void reset();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace halokit
