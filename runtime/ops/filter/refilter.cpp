#include <cmath>

#include "exec/chunks.h"
#include "exec/executor.h"
#include "ops/filter/choice.h"
#include "ops/filter/graded.h"
#include "ops/filter/survey.h"

namespace halokit {
namespace {

/// Under a constant border, a chunk's source is cut down along both axes.
Job without_unseen_border(Job job, Shape taps) {
  const auto inside = [](std::int64_t first, std::int64_t outputs, std::int64_t length, std::int64_t size) {
    return first >= 0 && first + outputs + length - 1 <= size;
  };
  if (inside(job.top, job.out.shape.rows, taps.rows, job.in.shape.rows) &&
      inside(job.left, job.out.shape.columns, taps.columns, job.in.shape.columns)) {
    job.border = Border::constant;
    job.fill = 0;
  }
  return job;
}

void refilter_by_grades(const Call& call, const Taps& taps, double weight, const FftTiling& tiling, Job job) {
  const Taps wide(call, taps.view(), false, DType::float64, false);
  const auto transform = fft_filter(call, wide, tiling, RangeCare::none);
  const StagedOutput sums(call, job.out, {DType::float64, Layout::adjacent});
  job.out = sums.view();
  const double fill = job.border == Border::constant ? job.fill : 0;
  filter_by_grades(call, job.in, fill, weight, job.out,
                   [&](const ConstView& in, double own_fill, const View& out) {
                     transform->run(call, {in, out, job.border, own_fill, job.left, job.top});
                   });
  if (!std::isfinite(fill) || !Extremes(call, job.in, DType::float64).get().is_finite)
    add_non_finite_windows(call, taps.shape(), job);
  sums.deliver(call);
}

}  // namespace

void add_non_finite_windows(const Call& call, Shape taps, const Job& job) {
  const Factors zeros{std::vector<double>(taps.rows), std::vector<double>(taps.columns)};
  separable_filter(call, zeros, job.out.dtype, FilterUse::adding(job.in.shape))->run(call, job);
}

void refilter(const Call& call, const Taps& taps, const Job& whole, const Region& region) {
  Job part = whole;
  part.in = crop_items(whole.in, region.item, 1);
  part.out = crop_columns(crop_rows(crop_items(whole.out, region.item, 1), region.top, region.shape.rows),
                          region.left, region.shape.columns);
  part.left += region.left;
  part.top += region.top;
  const ChunkInput input(call, without_unseen_border(part, taps.shape()), Window{taps.shape()}, {});
  const Job& job = input.job();

  const std::optional<Factors> factors = taps.rank_one_factors();
  const Choice by_sums = choose_sums(
      call, {job, taps.shape(), taps.dtype(), ConvolveMethod::automatic, factors.has_value(), false});
  const FftTiling tiling = choose_fft_tiling(call, Rates::of(call, DType::float64), job, taps.shape(), false);
  if (graded_transforms * tiling.seconds < by_sums.seconds || call.overrides->fft_side > 0) {
    const double weight = TapSummary::of(taps.view(), false).weight;
    if (weight <= max_graded_weight) return refilter_by_grades(call, taps, weight, tiling, job);
  }
  execute(call,
          by_sums.method == ConvolveMethod::separable
              ? *separable_filter(call, *factors, taps.dtype(), job.out.shape)
              : *direct_filter(call, taps.view(), job.out.shape),
          job);
}

}  // namespace halokit
