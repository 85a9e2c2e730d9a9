#include "ops/fir/fused.h"

#include "ops/fir/choice.h"
#include "ops/fir/direct.h"
#include "ops/fir/fft.h"

namespace halokit {

void FusedFir::run(const Call& call, const FirJob& job) const {
  if (tiles_.run(call, {.image = job.signals, .out = job.out, .left = job.first})) return;
  const std::int64_t transform = choose_fir_method(call, job, method_, false).transform;
  if (transform > 0) return FftFir(transform).run(call, job);
  DirectFir(call, job, false).run(call, job);
}

void FusedFir::describe(const FirJob& job, Report& report) const {
  report.method = "fft";
  report.variant = halokit::describe(*tiles_.tiling().variant);
  report.flops += tiles_.tiling().flops(job.out.shape);
}

}  // namespace halokit
