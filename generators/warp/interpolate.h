#pragma once

#include <Halide.h>

#include <vector>

namespace halokit::algorithms {

/// The type in which samples of `type` are blended.
inline Halide::Type blend_type(Halide::Type type) { return Halide::Float(type.bits() == 64 ? 64 : 32); }

inline int mantissa_bits(Halide::Type real) { return real.bits() == 64 ? 52 : 23; }

/// The fractional part of an unsigned fixed-point number that has as many places as `real` has mantissa bits.
/// As the mantissa of 1.0 it reads 1 + fraction, which is far cheaper than a conversion.
inline Halide::Expr fraction_of(const Halide::Expr& fixed, Halide::Type real) {
  const Halide::Expr one = Halide::cast(real, 1);
  const Halide::Expr mask = (Halide::cast(fixed.type(), 1) << mantissa_bits(real)) - 1;
  return reinterpret(real, (fixed & mask) | reinterpret(fixed.type(), one)) - one;
}

/// The weights of two samples (linear) or four (Catmull-Rom), at `t` of the way between the middle two.
inline std::vector<Halide::Expr> weights_at(std::size_t samples, const Halide::Expr& t) {
  if (samples == 2) return {1 - t, t};
  const Halide::Expr bend = t * (t - 1) * 0.5f;
  const Halide::Expr fourth = bend * t;
  const Halide::Expr first = bend - fourth;
  return {first, 1 - t + fourth - 2 * first, t + first - 2 * fourth, fourth};
}

/// The value there.
inline Halide::Expr interpolate(const std::vector<Halide::Expr>& samples, const Halide::Expr& t) {
  if (samples.size() == 2) return samples[0] + t * (samples[1] - samples[0]);
  const std::vector<Halide::Expr> weights = weights_at(4, t);
  return weights[0] * samples[0] + weights[1] * samples[1] + weights[2] * samples[2] +
         weights[3] * samples[3];
}

/// The same, for whole numbers that are each too large by `bias`. Their differences are exact, and free of
/// it.
inline Halide::Expr interpolate_biased(const std::vector<Halide::Expr>& samples, const Halide::Expr& t,
                                       float bias) {
  const std::vector<Halide::Expr> weights = weights_at(samples.size(), t);
  const std::size_t base = samples.size() / 2 - 1;
  Halide::Expr value = strict_float(samples[base] - bias);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (i != base) value += strict_float(weights[i]) * strict_float(samples[i] - samples[base]);
  }
  return value;
}

}  // namespace halokit::algorithms
