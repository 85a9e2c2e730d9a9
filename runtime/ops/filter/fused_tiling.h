#pragma once

#include <cmath>
#include <optional>

#include "exec/call.h"
#include "fused_fft_variants.h"

namespace halokit {

struct Rates;

/// What the fused transform is asked for. The rows of signals are channels, and their taps are one row.
struct FusedProblem {
  Shape out;
  Shape taps;
  std::int64_t items;
  bool signal;
  std::int64_t sample_stride;  ///< The wider of the input's and the output's.
  bool repeated;               ///< For a plan, whose spectrum is computed once.
  bool deconvolves = false;
};

/// Overlap-save with tiles so small that one kernel transforms them, multiplies and transforms back, in the
/// cache or in shared memory.
struct FusedTiling {
  std::optional<variants::fused_fft_variant> variant = {};  ///< None if none takes the problem.
  Shape step{};  ///< The outputs of a real tile. Two go through each transform.
  double seconds = HUGE_VAL;

  [[nodiscard]] bool is_for_signals() const { return variant->knobs.signal; }
  [[nodiscard]] Shape tile() const { return {variant->knobs.rows, variant->knobs.columns}; }

  /// The transforms down and across one channel of an image, or all the signals.
  [[nodiscard]] Shape grid(Shape out) const;
  [[nodiscard]] double flops(Shape out) const;
};

/// It has no variant if that one cannot take the taps.
FusedTiling fused_tiling_with(const variants::fused_fft_variant& variant, Shape taps, bool signal);

/// The same for a specialized kernel, which may be null or another algorithm's.
FusedTiling specialized_fused_tiling(const Specialized* kernel, Shape taps, bool signal);

/// The cheapest, by the cost model.
FusedTiling choose_fused_tiling(const Call& call, const Rates& rates, const FusedProblem& problem);

}  // namespace halokit
