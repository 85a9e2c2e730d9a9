#include <cmath>

#include "core/dtypes.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "ops/filter/graded.h"
#include "ops/filter/survey.h"
#include "ops/filter/verdicts.h"
#include "ops/volume/methods.h"
#include "ops/volume/plane_transforms.h"

namespace halokit {
namespace {

/// The rounding errors of a plane stay in its tile, so tiles are judged as those of images are. A volume with
/// one that fails is filtered in float64, a grade of magnitude at a time.
class TransformVolumeFilter final : public VolumeKernel {
 public:
  TransformVolumeFilter(const Call& call, const VolumeTaps& taps, DType sums, const VolumeJob& like,
                        Shape tile)
      : VolumeKernel(like, taps.size, sums), taps_(taps), transforms_(call, taps, sums, tile) {
    // A plane's error counts in proportion to that plane's taps, so the most peaked one decides.
    const ConstView planes = view(taps_.values.data(), {taps.size.z, taps.size.y * taps.size.x});
    summary_ = TapSummary::of(planes, false);
    summary_.peakedness = TapSummary::of(planes, true).peakedness;
    traits_.in.dtype = sums;
    traits_.unit.rows = 4 * taps.size.z;
    traits_.chunk_bytes = (std::int64_t{32} << 20) / (call.on_gpu() ? 1 : call.threads);
    traits_.max_items = 1;
    traits_.waits = true;
  }

  [[nodiscard]] Work describe(Shape out) const override { return transforms_.describe(out); }

 private:
  void run_on_volumes(const Call& call, const VolumeJob& job) const override {
    if (job.channels == 1) return run_channel(call, job);
    for (std::int64_t channel = 0; channel < job.channels; ++channel) {
      const auto one_of = [&](auto volume) {
        volume = shifted(volume, channel);
        volume.shape.channels /= job.channels;
        volume.strides.channel = job.channels;
        return volume;
      };
      const StagedInput in(call, one_of(job.in), {{}, Layout::adjacent});
      const StagedOutput out(call, one_of(job.out), {{}, Layout::adjacent});
      run_channel(call, {in.view(), out.view(), job.border, job.fill, job.start});
      out.deliver(call);
    }
  }

  void run_channel(const Call& call, const VolumeJob& job) const {
    const Verdicts verdicts(
        call, {planes_of(job.in), planes_of(job.out), job.border, job.fill, job.start.x, job.start.y},
        {{taps_.size.y, taps_.size.x}, transforms_.step(), transforms_.tile()}, job.in.dtype, summary_);
    const double fill = job.border == Border::constant ? job.fill : 0;
    const ConstBatch found = verdicts.on_host();
    if (!(std::abs(fill) < 0x1p60) || !all_samples(crop_rows(found, 0, found.shape.rows * found.items),
                                                   [](double verdict) { return std::isfinite(verdict); }))
      return run_by_grades(call, job, fill);
    const Combination without_signs{abi::combine_magnitude};
    transforms_.run(call, job, fill >= 0 && verdicts.allow_no_negatives() ? &without_signs : nullptr);
  }

  void run_by_grades(const Call& call, const VolumeJob& job, double fill) const {
    if (summary_.weight > max_graded_weight)
      return execute(call, *direct_volume_filter(call, taps_, job.out.dtype, job), job.job());
    const PlaneTransforms wide(call, taps_, DType::float64, transforms_.tile());
    const Needs dense{DType::float64, Layout::adjacent, true};
    const StagedInput in(call, job.in, {{}, Layout::adjacent});
    const StagedOutput sums(call, job.out, dense);
    const auto as_volume = [](auto rows, Shape shape) {
      rows.shape = shape;
      rows.strides = dense_strides(shape);
      return rows;
    };
    filter_by_grades(call, as_one_channel(in.view()), fill, summary_.weight, as_one_channel(sums.view()),
                     [&](const ConstView& grade, double own_fill, const View& out) {
                       wide.run(call, {as_volume(grade, job.in.shape), as_volume(out, job.out.shape),
                                       job.border, own_fill, job.start});
                     });
    sums.deliver(call);
    if (!std::isfinite(fill) || !Extremes(call, as_one_channel(in.view()), DType::float64).get().is_finite)
      add_non_finite_windows(call, job);
  }

  /// A filter of zero taps gives NaN where a window holds a non-finite sample, and 0 elsewhere.
  void add_non_finite_windows(const Call& call, VolumeJob job) const {
    const auto zeros = [&](int axis) { return std::vector<double>(taps_.size[axis]); };
    const ScratchBatch marks(call, job.out.shape, 1, job.out.dtype);
    const Batch out = std::exchange(job.out, marks.batch());
    execute(call, *separable_volume_filter(call, {zeros(2), {zeros(1), zeros(0)}}, out.dtype, job, false),
            job.job());
    combine(call, planes_of(out), {abi::combine_sum, planes_of(job.out)}, planes_of(out));
  }

  VolumeTaps taps_;
  PlaneTransforms transforms_;
  TapSummary summary_;
};

}  // namespace

std::unique_ptr<Kernel> transform_volume_filter(const Call& call, const VolumeTaps& taps, DType sums,
                                                const VolumeJob& like, Shape tile) {
  return std::make_unique<TransformVolumeFilter>(call, taps, sums, like, tile);
}

}  // namespace halokit
