#pragma once

#include "exec/cost_model.h"
#include "halokit/convolve.h"
#include "ops/filter/methods.h"

namespace halokit {

/// What decides the method.
struct FilterProblem {
  Job job;
  Shape taps;
  DType dtype;
  ConvolveMethod method;
  bool rank_one;
  bool repeated;  ///< For a plan, whose set-up is paid once.
  bool may_fuse = true;
  bool is_box = false;  ///< All taps are equal.
};

struct Choice {
  ConvolveMethod method;
  double seconds;
  FftTiling tiling{};
  FusedTiling fused{};  ///< If it has a variant, it stands in for `tiling`.

  [[nodiscard]] bool is_fused() const { return fused.variant.has_value(); }

  /// For the fft method. The arguments are those of `fft_filter`.
  [[nodiscard]] std::unique_ptr<Filter> transform_filter(const Call& call, const Taps& taps,
                                                         RangeCare care) const {
    return is_fused() ? fused_filter(call, taps, fused, care) : fft_filter(call, taps, tiling, care);
  }
};

/// The forced method, or the cheapest that the call's device offers.
Choice choose_method(const Call& call, const FilterProblem& problem);

/// The same, once the taps are known. They are on the host.
Choice choose_method_for(const Call& call, FilterProblem problem, const ConstView& taps);

/// The cheaper of `direct` and `separable`.
Choice choose_sums(const Call& call, FilterProblem problem);

/// What the cheapest method costs at those rates. For a GPU that may not have started, the variants of a call
/// on the CPU stand in for its own.
Cost cost_at(const Call& call, const Rates& rates, const FilterProblem& problem);

}  // namespace halokit
