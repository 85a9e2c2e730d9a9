#pragma once

#include <memory>
#include <span>
#include <vector>

#include "exec/cost_model.h"
#include "halokit/resample.h"
#include "ops/signal/complex.h"
#include "ops/signal/windows.h"

namespace halokit {

/// Equal taps are one object while they are kept, and so find their tables again.
using KeptTaps = std::shared_ptr<const std::vector<double>>;

/// out(m) = sum over n of taps[m * down + delay - n * up] * signal(n), with a ratio in lowest terms.
struct Polyphase {
  Ratio ratio;
  KeptTaps taps;
  std::int64_t delay;
  bool may_widen = false;  ///< A NaN may reach a few outputs whose taps do not cover it.

  /// Each covers the sample at its own time, so it touches any signal that has its output.
  [[nodiscard]] SignalWindows windows() const;
};

/// A kernel for jobs that start at `first_output`, with `left` where its window does. The border is zeros.
void lend_polyphase_kernel(const Call& call, const Polyphase& filter, std::int64_t first_output,
                           const Job& like, const UseKernel& use);

/// What that is expected to take, for so many outputs of windows of that length.
double polyphase_seconds(const Rates& rates, std::int64_t outputs, std::int64_t window);

/// The default of `ResampleOptions::taps`, times `up`.
KeptTaps resampling_taps(Ratio ratio);
KeptTaps kept_taps(std::span<const double> taps);

/// The latest few taps and tables are kept, since making them can take longer than using them.
void forget_resamplers();

}  // namespace halokit
