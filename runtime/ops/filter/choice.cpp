#include "ops/filter/choice.h"

#include <cmath>
#include <limits>

#include "core/views.h"
#include "exec/transfers.h"

#include "ops/filter/cost_model.h"
#include "ops/filter/fused_spectrum.h"

namespace halokit {
namespace {

/// `call` only says which variants would run.
Choice cheapest(const Call& call, const Rates& rates, const FilterProblem& problem, bool with_library) {
  const Shape out = problem.job.out.shape;
  const std::int64_t items = problem.job.out.items;
  const auto allowed = [&](ConvolveMethod method) {
    return problem.method == method || problem.method == ConvolveMethod::automatic;
  };
  Choice best{problem.method, std::numeric_limits<double>::infinity()};
  // A transform that waits for its stream keeps the chunks of host data from overlapping.
  const std::int64_t later_bytes = bytes_of(problem.job.in) - call.chunk_bytes(transfer_chunk_bytes);
  const bool transferred = rates.gpu && problem.job.in.memory == Memory::host && later_bytes > 0;
  const auto consider = [&](Choice choice) {
    const bool waits = !choice.is_fused() || problem.method == ConvolveMethod::fft;
    if (transferred && choice.method == ConvolveMethod::fft && waits)
      choice.seconds += transfer_seconds(later_bytes, call.threads);
    if (choice.seconds < best.seconds) best = choice;
  };

  if (allowed(ConvolveMethod::direct))
    consider({ConvolveMethod::direct, direct_filter_seconds(call, rates, problem.taps, problem.job)});
  if (allowed(ConvolveMethod::separable) && problem.rank_one) {
    consider({ConvolveMethod::separable,
              separable_filter_seconds(call, rates, problem.taps, problem.is_box, problem.job)});
  }
  const auto stride = [](const ConstView& view) {
    return view.shape.columns > 1 ? std::abs(view.strides.column) : 1;
  };
  if (allowed(ConvolveMethod::fft) && problem.may_fuse) {
    const FusedTiling fused =
        choose_fused_tiling(call, rates,
                            {out, problem.taps, items, false,
                             std::max(stride(problem.job.in), stride(problem.job.out)), problem.repeated});
    consider({ConvolveMethod::fft, fused.seconds, {}, fused});
  }
  // No tiling beats this, and the search would be most of a small call.
  const double least_fft = static_cast<double>(items * out.samples()) * rates.fft_point + 4 * rates.launch;
  if (allowed(ConvolveMethod::fft) && with_library && least_fft < best.seconds) {
    const FftTiling tiling = choose_fft_tiling(call, rates, problem.job, problem.taps, problem.repeated);
    // A kernel that is known to be of rank one is on the host, and would have to cross whole.
    const bool uploads = rates.gpu && problem.rank_one && !problem.repeated;
    double seconds = tiling.seconds + (uploads ? 4e-9 * static_cast<double>(problem.taps.samples()) : 0);
    if (problem.method == ConvolveMethod::automatic)
      seconds += survey_seconds(rates, problem.job.in.shape, items, stride(problem.job.in));
    consider({ConvolveMethod::fft, seconds, tiling});
  }
  return best;
}

}  // namespace

Choice choose_method(const Call& call, const FilterProblem& problem) {
  const Rates rates = Rates::of(call, problem.dtype);
  const Choice best = cheapest(call, rates, problem, !call.captured);
  if (std::isinf(best.seconds) && best.method == ConvolveMethod::fft)
    call.check_may_wait("with a transform of this size");
  if (best.method != ConvolveMethod::fft) return best;
  if (std::isinf(best.seconds)) fail("the {} kernel is too large for a transform", describe(problem.taps));
  if (!call.on_gpu() || best.is_fused()) return best;

  const std::string missing = cufft_problem(call);
  if (missing.empty()) return best;
  const Choice next = cheapest(call, rates, problem, false);
  if (std::isinf(next.seconds)) fail(ErrorKind::device, "{}", missing);
  return next;
}

Choice choose_method_for(const Call& call, FilterProblem problem, const ConstView& taps) {
  problem.may_fuse = problem.may_fuse && can_fuse(taps);
  return choose_method(call, problem);
}

Choice choose_sums(const Call& call, FilterProblem problem) {
  problem.may_fuse = false;
  return cheapest(call, Rates::of(call, problem.dtype), problem, false);
}

Cost cost_at(const Call& call, const Rates& rates, const FilterProblem& problem) {
  const Choice choice = cheapest(call, rates, problem, !call.captured);
  return {choice.seconds, rates.gpu && choice.method == ConvolveMethod::fft && !choice.is_fused()};
}

}  // namespace halokit
