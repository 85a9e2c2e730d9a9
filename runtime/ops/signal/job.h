#pragma once

#include <string>

#include "exec/kernel.h"
#include "halokit/fir.h"
#include "ops/filter/verdicts.h"
#include "ops/signal/windows.h"

namespace halokit {

/// out[c, m] = sum over q of taps[c, q] * signals[c, first + m * step + q], with zeros outside the signals.
/// Signals or taps of one row serve every channel. Every output's window touches the signals.
struct FirJob {
  ConstView signals;
  ConstView taps;  ///< Of the type of the sums, with a column stride of -1.
  View out;
  std::int64_t first = 0;
  std::int64_t step = 1;

  /// Some outputs of some channels, with only the samples that they read. Counts stop at the end.
  [[nodiscard]] FirJob part(std::int64_t first_channel, std::int64_t channels, std::int64_t first_output,
                            std::int64_t outputs) const;

  /// Without the taps that never meet a sample.
  [[nodiscard]] FirJob trimmed() const;
};

/// `taps` are as in a job.
inline FirJob fir_job(const SignalWindows& windows, const SignalPiece& piece, const ConstView& taps) {
  return {piece.signals, taps, piece.out, windows.start(piece.first_output) - piece.first_sample,
          windows.down};
}

/// One method, made ready for jobs like the one that it was chosen for.
class FirFilter {
 public:
  virtual ~FirFilter() = default;

  /// Takes only what `apply_fir` tells the executor: on the CPU, an output with adjacent samples or, if
  /// `writes_interleaved`, adjacent channels.
  virtual void run(const Call& call, const FirJob& job) const = 0;

  [[nodiscard]] virtual bool writes_interleaved() const { return false; }
  /// The outputs that are computed together.
  [[nodiscard]] virtual std::int64_t unit() const { return 64; }
  [[nodiscard]] virtual Work describe(const FirJob& job) const = 0;
};

/// Filters a region of a job again, by the cheapest way whose error stays in each window.
void refilter(const Call& call, const FirJob& whole, const Region& region);

struct FirChoice;

/// Runs a job of any size, layout and output type, real or complex, on host data too if the call is on the
/// GPU. The taps are in the call's memory; `host_taps` is a copy, for their spectrum or to find a kernel that
/// has them compiled in. `on_cpu` is the choice for the CPU, if that has been made already.
void apply_fir(const Call& call, FirJob job, FirMethod method, const ConstView& host_taps,
               const FirChoice* on_cpu = nullptr);

}  // namespace halokit
