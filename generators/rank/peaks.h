#pragma once

#include "generators/common/keys.h"
#include "generators/rank/abi.h"

namespace halokit::algorithms {

/// Bit k of flags(u, word) says that the sample in row `abi::flag_rows` * word + k is the maximum of its
/// window, and at least `least`. NaN never is. Rows past the last repeat it.
inline Halide::Func flag_maxima(const Halide::Func& image, const Halide::Func& maxima,
                                const Halide::Expr& height, const Halide::Expr& least) {
  const Halide::Var u("u"), word("word");
  // Adding 0 makes the two zeros one.
  const auto key = [](const Halide::Expr& value) { return key_of(strict_float(value + 0), 0, false); };
  Halide::Expr bits = 0;
  for (int k = 0; k < abi::flag_rows; ++k) {
    const Halide::Expr y = clamp(word * abi::flag_rows + k, 0, height - 1);
    bits = bits | select(key(image(u, y)) >= max(key(maxima(u, y)), key(least)), 1 << k, 0);
  }
  Halide::Func flags("flags");
  flags(u, word) = Halide::cast<std::uint16_t>(bits);
  return flags;
}

/// around(n, k): for k = 0 the sample at `places(n)`, and then those before and after it along x, y and z.
/// Where there is none, it is any other.
inline Halide::Func samples_around(const Halide::Func& samples, const Halide::Expr& size,
                                   const Halide::Func& places, const Halide::Expr& row_stride,
                                   const Halide::Expr& plane_stride) {
  const Halide::Var n("n"), k("k");
  const Halide::Expr step = mux((k + 1) / 2, {0, 1, row_stride, plane_stride});
  Halide::Func around("around");
  around(n, k) = samples(clamp(places(n) + select(k % 2 == 1, -step, step), 0, size - 1));
  return around;
}

}  // namespace halokit::algorithms
