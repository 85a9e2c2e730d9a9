#include "ops/filter/fused_tiling.h"

#include <algorithm>

#include "core/views.h"
#include "generators/filter/abi.h"
#include "ops/filter/cost_model.h"

namespace halokit {
namespace {

/// Has no outputs if the taps leave too few.
Shape step_of(Shape tile, Shape taps, bool signal) {
  const std::int64_t unit = signal ? tile.columns : abi::fused_step_unit;
  const std::int64_t length = signal ? tile.samples() : tile.columns;
  return {signal ? 1 : std::max<std::int64_t>(tile.rows - taps.rows + 1, 0),
          std::max<std::int64_t>(length - taps.columns + 1, 0) / unit * unit};
}

}  // namespace

Shape FusedTiling::grid(Shape out) const {
  return {ceil_div(out.rows, step.rows), ceil_div(out.columns, 2 * step.columns)};
}

double FusedTiling::flops(Shape out) const {
  const auto points = static_cast<double>(tile().samples());
  return static_cast<double>(grid(out).samples() * out.channels) * points * (10 * std::log2(points) + 6);
}

FusedTiling fused_tiling_with(const variants::fused_fft_variant& variant, Shape taps, bool signal) {
  const Shape step = step_of({variant.knobs.rows, variant.knobs.columns}, taps, signal);
  return step.samples() > 0 && variant.knobs.signal == signal ? FusedTiling{variant, step} : FusedTiling();
}

FusedTiling specialized_fused_tiling(const Specialized* kernel, Shape taps, bool signal) {
  if (kernel == nullptr || kernel->algorithm != "fused_fft") return {};
  return fused_tiling_with(kernel->as<variants::fused_fft_variant>(), taps, signal);
}

FusedTiling choose_fused_tiling(const Call& call, const Rates& rates, const FusedProblem& problem) {
  FusedTiling best;
  if (call.overrides->fft_side > 0) return best;
  for (const auto& variant : variants::fused_fft) {
    // The table lists the highest CPU level first.
    const bool lower = best.variant && best.variant->target != variant.target;
    if (lower || variant.dtype != rates.dtype || variant.knobs.deconvolves != problem.deconvolves ||
        !call.can_run(variant))
      continue;
    FusedTiling tiling = fused_tiling_with(variant, problem.taps, problem.signal);
    if (!tiling.variant) continue;
    if (variant.name == call.overrides->variant) return {variant, tiling.step, 0};
    tiling.seconds = fused_seconds(rates, tiling, problem);
    if (tiling.seconds < best.seconds) best = tiling;
  }
  return best;
}

}  // namespace halokit
