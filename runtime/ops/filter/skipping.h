#pragma once

#include <memory>

#include "exec/kernel.h"
#include "halokit/nan_policy.h"

/// Filters that leave out NaN: the filtered samples, over the filtered weights of those that are there.
namespace halokit {

/// What such a filter needs to know of its taps.
struct TapTotals {
  double sum = 0;
  double weight = 0;  ///< The sum of their magnitudes.

  /// They are on the host.
  static TapTotals of(const ConstView& taps);
  static TapTotals of(const std::vector<double>& taps) {
    return of(view(taps.data(), {1, std::ssize(taps)}));
  }

  /// Of the products of two sets of taps.
  TapTotals operator*(const TapTotals& other) const { return {sum * other.sum, weight * other.weight}; }
};

/// Whether the policy changes anything for a job: it skips, and NaN can occur.
bool has_nan_to_skip(NanPolicy nan, const Job& job);

/// A weight may be any small share of the whole, so a transform must be in float64. Past this many taps, that
/// is worth it.
constexpr std::int64_t max_summed_skipping_taps = 729;

/// The job as its inner filter gets it: with dense arrays of that type.
Job inner_job(const Job& job, DType sums);

/// Throws if the taps sum to 0. `inner` is made for the `inner_job` in `sums`.
std::unique_ptr<Kernel> skipping_filter(std::unique_ptr<Kernel> inner, DType sums, const TapTotals& taps);

}  // namespace halokit
