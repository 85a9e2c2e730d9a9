#pragma once

#include <algorithm>
#include <numeric>

#include "core/fail.h"
#include "halokit/resample.h"
#include "ops/signal/windows.h"

namespace halokit {

constexpr std::int64_t max_resampling_factor = 1 << 19;

/// Throws for a ratio that cannot be resampled by.
inline Ratio in_lowest_terms(Ratio ratio) {
  if (ratio.up < 1 || ratio.down < 1)
    fail("up and down must be at least 1, but are {} and {}", ratio.up, ratio.down);
  const std::int64_t common = std::gcd(ratio.up, ratio.down);
  ratio = {ratio.up / common, ratio.down / common};
  if (std::max(ratio.up, ratio.down) > max_resampling_factor) {
    fail("the ratio is {}/{} in lowest terms, but neither may be over {}", ratio.up, ratio.down,
         max_resampling_factor);
  }
  return ratio;
}

/// For a ratio in lowest terms. It may be more than one call gives.
inline std::int64_t resampled_length(std::int64_t samples, Ratio ratio) {
  return SignalWindows{ratio.up, ratio.down}.outputs_of(samples);
}

}  // namespace halokit
