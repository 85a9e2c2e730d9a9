#pragma once

namespace halokit::abi {

/// The values of the noise kernel's `kind` argument: those of the public `NoiseKind`.
enum NoiseCode { noise_binary, noise_uniform, noise_normal };

/// The operations of the combine kernel, on two samples `a` and `b` and two numbers `first` and `second`.
enum Combination {
  combine_sum,        ///< a + b
  combine_product,    ///< a * b
  combine_magnitude,  ///< |a|
  combine_ratio,      ///< max(b, 0) / max(a, first): Richardson and Lucy's, of an image b to its blurred
                      ///< estimate.
  combine_update,    ///< a * b, or 0 if that is under first * `least_estimate`, on its way to slow denormals.
  combine_known,     ///< a - first, or 0 if a is NaN.
  combine_presence,  ///< 1, or 0 if a is NaN.
  combine_mean,      ///< second * a / b, or NaN unless |b| > first.
  combine_mark,      ///< first * a, or `fixed_mark` if b is not 0.
  combine_unmark,    ///< a, or b if a is `fixed_mark`.
  combine_difference,  ///< a - b
};

constexpr float least_estimate = 0x1p-40F;

/// In the source term of a stencil, it stands for a cell that keeps its value.
constexpr double fixed_mark(int bits) { return bits == 32 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023; }

}  // namespace halokit::abi
