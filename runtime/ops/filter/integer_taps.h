#pragma once

#include "generators/filter/abi.h"
#include "ops/filter/taps.h"

/// Factors for the kinds of `abi::Sums` that work in 16 bits.
namespace halokit {

/// Along an axis. More would cost fixed point its bound of one count.
constexpr std::size_t max_integer_taps = 61;

/// Whole factors with exactly the same products, if there are any that `fits_whole_sums`.
std::optional<Factors> whole_factors(const Factors& factors);

/// The factors as `abi::sums_fixed_point` takes them, if each is symmetric, has no negatives and sums to 1.
/// Its result is then off by under 0.004 of a count for each tap, before it is rounded.
std::optional<Factors> fixed_point_factors(const Factors& factors);

/// The factors as such sums take them. They must have that form.
Factors factors_for(abi::Sums sums, const Factors& factors);

/// What a column of ones sums to under those, as the sums hold it.
double column_sum(const Factors& taken, abi::Sums sums);

}  // namespace halokit
