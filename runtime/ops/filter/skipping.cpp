#include "ops/filter/skipping.h"

#include <cmath>

#include "core/dtypes.h"
#include "exec/executor.h"
#include "ops/pointwise/combine.h"

namespace halokit {
namespace {

class SkippingFilter final : public Kernel {
 public:
  SkippingFilter(std::unique_ptr<Kernel> inner, DType sums, const TapTotals& taps)
      : Kernel(inner->traits()), inner_(std::move(inner)), taps_(taps) {
    // The executor hands over a copy of each chunk's input, which may be overwritten.
    traits_.in = {sums, Layout::adjacent, true};
    traits_.out = {sums, Layout::adjacent};
    traits_.sample_seconds *= 3;
    if (traits_.waits) traits_.chunk_bytes = 32 << 20;
  }

  void run(const Call& call, const Job& job) const override {
    const ScratchBatch presence(call, job.in.shape, job.in.items, job.in.dtype);
    const ScratchBatch weights(call, job.out.shape, job.out.items, job.out.dtype);
    combine(call, job.in, {abi::combine_presence}, presence.batch());
    combine(call, job.in, {abi::combine_known}, writable(job.in));
    const bool has_fill = !std::isnan(job.fill);
    execute(call, *inner_, {job.in, job.out, job.border, has_fill ? job.fill : 0, job.left, job.top});
    execute(call, *inner_,
            {presence.batch(), weights.batch(), job.border, has_fill ? 1.0 : 0.0, job.left, job.top});
    combine(call, job.out, {abi::combine_mean, weights.batch(), 0x1p-40 * taps_.weight, taps_.sum}, job.out);
  }

  [[nodiscard]] Work describe(Shape out) const override {
    Work work = inner_->describe(out);
    work.flops *= 2;
    return work;
  }

 private:
  std::unique_ptr<Kernel> inner_;
  TapTotals taps_;
};

}  // namespace

TapTotals TapTotals::of(const ConstView& taps) {
  TapTotals totals;
  all_samples(taps, [&](double tap) {
    totals = {totals.sum + tap, totals.weight + std::abs(tap)};
    return true;
  });
  return totals;
}

bool has_nan_to_skip(NanPolicy nan, const Job& job) {
  return nan == NanPolicy::skip &&
         (is_float(job.in.dtype) || (job.border == Border::constant && std::isnan(job.fill)));
}

Job inner_job(const Job& job, DType sums) {
  const Needs dense{sums, Layout::adjacent};
  return {laid_out(job.in.data, job.in.memory, job.in, dense),
          laid_out(job.out.data, job.out.memory, job.out, dense),
          job.border,
          0,
          job.left,
          job.top};
}

std::unique_ptr<Kernel> skipping_filter(std::unique_ptr<Kernel> inner, DType sums, const TapTotals& taps) {
  if (!(std::abs(taps.sum) > 1e-6 * taps.weight))
    fail(
        "nan=skip takes a weighted mean, but these taps sum to 0; fill the gaps with a smoothing filter "
        "first");
  return std::make_unique<SkippingFilter>(std::move(inner), sums, taps);
}

}  // namespace halokit
