#pragma once

namespace halokit::abi {

/// A FIR variant with the knob `aligned` stores vectors of this many outputs. The length and the stride of an
/// output row are multiples of it, and the output's address is a multiple of `fir_aligned_bytes`.
constexpr int fir_aligned_outputs = 4;
constexpr int fir_aligned_bytes = 16;

/// The most second-order sections of one launch, and the numbers that make up their state: two for each.
constexpr int max_iir_sections = 6;
constexpr int max_iir_state = 2 * max_iir_sections;
/// The segments that one thread carries a state through.
constexpr int iir_carry_group = 16;
enum IirCoefficient { iir_b0, iir_b1, iir_b2, iir_minus_a1, iir_minus_a2, iir_coefficients };

}  // namespace halokit::abi
