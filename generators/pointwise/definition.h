#pragma once

#include <array>
#include <numbers>

#include "generators/common/definition.h"
#include "generators/pointwise/abi.h"

namespace halokit::definitions {

/// out = image as `type`. For an integer type it is rounded half to even and saturated, and NaN is 0.
inline Func convert(const Func& image, Halide::Type type) {
  Expr value = image(_);
  if (value.type().is_float() && !type.is_float()) {
    // Without SSE4.1, `round` overflows.
    const Expr limited = clamp(value, cast(value.type(), type.min()), cast(value.type(), type.max()));
    value = select(is_nan(value), 0, round(limited));
  }
  Func out("converted");
  out(_) = type.is_float() ? cast(type, value) : saturating_cast(type, value);
  return out;
}

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): four random words from a counter and a key.
inline std::array<Expr, 4> philox(std::array<Expr, 4> words, std::array<Expr, 2> key) {
  const auto high = [](const Expr& product) { return cast<std::uint32_t>(product >> 32); };
  for (int round = 0; round < 10; ++round) {
    const Expr first = Halide::widening_mul(words[0], Expr(std::uint32_t{0xD2511F53}));
    const Expr second = Halide::widening_mul(words[2], Expr(std::uint32_t{0xCD9E8D57}));
    words = {high(second) ^ words[1] ^ key[0], cast<std::uint32_t>(second), high(first) ^ words[3] ^ key[1],
             cast<std::uint32_t>(first)};
    key = {key[0] + Expr(std::uint32_t{0x9E3779B9}), key[1] + Expr(std::uint32_t{0xBB67AE85})};
  }
  return words;
}

/// Exact, so that every device gives the same bits: [0, 1) for floats, the whole range for integers.
inline Expr uniform_from(Halide::Type type, const Expr& first, const Expr& second) {
  if (!type.is_float()) return cast(type, first >> (32 - type.bits()));
  if (type.bits() == 32) return cast<float>(cast<int>(first >> 8)) * 0x1p-24F;
  return cast<double>(cast<int>(first >> 5)) * Expr(0x1p-27) +
         cast<double>(cast<int>(second >> 6)) * Expr(0x1p-53);
}

/// Box and Muller's transform: sqrt(-2 ln p) * sin(angle), for p in (0, 1) and an angle in [-pi / 2, pi / 2).
inline Expr normal_from(const Expr& first, const Expr& second) {
  const Expr p = (cast<double>(first >> 1) + Expr(0.5)) * Expr(0x1p-31);
  return sqrt(-2 * log(p)) * sin(Halide::reinterpret<int>(second) * Expr(std::numbers::pi * 0x1p-32));
}

/// out(x, y, c) comes from Philox with the key `seed`, a uint64, and the counter (x * channels + c, y, 0, 0).
inline Func noise(Halide::Type type, abi::NoiseCode kind, const Expr& seed, const Expr& channels) {
  const Var x("x"), y("y"), c("c");
  const auto word = [](const Expr& value) { return cast<std::uint32_t>(value); };
  const auto words =
      philox({word(x * channels + c), word(y), word(0), word(0)}, {word(seed), word(seed >> 32)});
  Func out("noise");
  out(x, y, c) = kind == abi::noise_binary    ? cast(type, words[0] >> 31)
                 : kind == abi::noise_uniform ? uniform_from(type, words[0], words[1])
                                              : cast(type, normal_from(words[0], words[1]));
  return out;
}

}  // namespace halokit::definitions
