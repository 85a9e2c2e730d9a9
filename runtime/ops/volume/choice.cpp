#include <cmath>

#include "ops/volume/methods.h"
#include "ops/volume/plane_transforms.h"

namespace halokit {

VolumeChoice VolumeProblem::cheapest(const Call& call, const Rates& rates) const {
  VolumeChoice best{method, {HUGE_VAL}};
  const auto allows = [&](ConvolveMethod one) {
    return method == one || method == ConvolveMethod::automatic;
  };
  const auto consider = [&](const VolumeChoice& choice) {
    if (choice.cost.seconds < best.cost.seconds) best = choice;
  };
  if (allows(ConvolveMethod::direct))
    consider({ConvolveMethod::direct, {direct_volume_seconds(call, rates, taps.size, job)}});
  if (allows(ConvolveMethod::separable) && factors)
    consider({ConvolveMethod::separable, separable_volume_cost(call, rates, *factors, job)});
  if (method == ConvolveMethod::fft || (allows(ConvolveMethod::fft) && may_transform && !call.captured)) {
    const PlaneTiling tiling = choose_plane_tiling(call, rates, taps.size, job);
    consider({ConvolveMethod::fft, {tiling.seconds, rates.gpu}, tiling.tile});
  }
  return best;
}

VolumeChoice VolumeProblem::choose(const Call& call, DType sums) const {
  const Rates rates = Rates::of(call, sums);
  const VolumeChoice best = cheapest(call, rates);
  if (best.method != ConvolveMethod::fft) return best;
  if (std::isinf(best.cost.seconds)) fail("the {} kernel is too large for a transform", describe(taps.size));
  call.check_may_wait("with this method");
  const std::string missing = call.on_gpu() ? cufft_problem(call) : "";
  if (missing.empty()) return best;
  if (method == ConvolveMethod::fft) fail(ErrorKind::device, "{}", missing);
  return VolumeProblem{taps, factors, job, method, false}.cheapest(call, rates);
}

std::unique_ptr<Kernel> VolumeProblem::filter(const Call& call, const VolumeChoice& choice,
                                              DType sums) const {
  switch (choice.method) {
    case ConvolveMethod::separable:
      return separable_volume_filter(call, *factors, sums, job,
                                     may_transform && method == ConvolveMethod::automatic);
    case ConvolveMethod::fft: return transform_volume_filter(call, taps, sums, job, choice.tile);
    default: return direct_volume_filter(call, taps, sums, job);
  }
}

}  // namespace halokit
