#pragma once

#include <cstdint>

#include "halokit/execution.h"
#include "halokit/view.h"

namespace halokit {

enum class NoiseKind {
  binary,   ///< 0 or 1.
  uniform,  ///< [0, 1) for floats, with every bit of the significand random; the whole range for integers.
  normal,   ///< Mean 0 and variance 1, to float32 precision. Only for float types.
};

struct NoiseOptions {
  NoiseKind kind = NoiseKind::uniform;
  std::uint64_t seed = 0;
};

/// Fills `out` with noise. Sample (y, x, c) comes from Philox4x32-10 with the seed as its key and the counter
/// (x * channels + c, y, 0, 0), so a smaller image is a corner of a larger one. Binary and uniform noise have
/// the same bits on every device and for any number of threads; normal noise agrees to 1e-3.
void noise(View out, const NoiseOptions& options = {}, const Execution& execution = {});

}  // namespace halokit
