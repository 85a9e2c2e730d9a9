#include <cmath>

#include "exec/executor.h"
#include "ops/filter/methods.h"
#include "ops/volume/methods.h"
#include "ops/warp/interpolant.h"
#include "ops/warp/methods.h"
#include "ops/warp/whole_shift.h"

namespace halokit {
namespace {

/// All outputs have the same weights, so they are a separable filter's. That takes only windows which touch
/// the input. The sampler makes the strips beside those.
class FractionalShift final : public Kernel {
 public:
  FractionalShift(const Call& call, const Transforms& transforms, const WarpOptions& options, const Job& like)
      : Kernel({.max_items = max_extent, .sample_seconds = 0.4 * nanosecond, .reusable = true}),
        rank_(transforms.rank),
        border_(options.border),
        fill_(options.fill) {
    const DType sums = sum_type(like.in.dtype, like.out.dtype);
    const Matrix& matrix = transforms.matrices.front();
    const Voxels size = transforms.size_of(like.in.shape);
    std::array<std::vector<double>, 3> taps;
    Part rest{{}, transforms.size_of(like.out.shape)};
    for (const int axis : {2, 1, 0}) {
      auto window = Interpolant::of(options.interpolation).window_at(matrix.at(axis)[3], sums);
      start_[axis] = window.first;
      taps.at(axis) = std::move(window.weights);
      const auto split_off = [&](std::int64_t first, std::int64_t count) {
        Part strip{rest.first, rest.size};
        strip.first[axis] = first;
        strip.size[axis] = count;
        if (strip.size.samples() == 0) return;
        strip.kernel = sampler_kernel(call, {Transforms::affine, rank_, {from_corner(matrix, strip.first)}},
                                      options, job_of(like, strip));
        strips_.push_back(std::move(strip));
      };
      const std::int64_t length = rest.size[axis];
      const auto first = std::clamp<std::int64_t>(1 - std::ssize(taps.at(axis)) - start_[axis], 0, length);
      const auto end = std::clamp(size[axis] - start_[axis], first, length);
      split_off(0, first);
      split_off(end, length - end);
      rest.first[axis] = first;
      rest.size[axis] = end - first;
    }
    if (rest.size.samples() == 0) return;
    start_ = start_ + rest.first;
    const Job job = filter_job(like, rest);
    const Factors plane{taps[1], taps[0]};
    rest.kernel = rank_ == 3 ? separable_volume_filter(call, {taps[2], plane}, sums,
                                                       {job.in, job.out, border_, fill_, start_}, false)
                             : separable_filter(call, plane, sums, job);
    traits_.reusable = rest.kernel->traits().reusable;
    filtered_ = std::move(rest);
  }

  void run(const Call& call, const Job& job) const override {
    if (filtered_.kernel) execute(call, *filtered_.kernel, filter_job(job, filtered_));
    for (const Part& strip : strips_) execute(call, *strip.kernel, job_of(job, strip));
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return (filtered_.kernel ? filtered_ : strips_.front()).kernel->describe(out);
  }

 private:
  /// Of the output.
  struct Part {
    Voxels first = {}, size = {};
    std::unique_ptr<Kernel> kernel = {};
  };

  [[nodiscard]] Job job_of(const Job& whole, const Part& part) const {
    if (rank_ == 3) return {whole.in, crop_volumes(whole.out, part.first, part.size)};
    return {whole.in,
            crop_columns(crop_rows(whole.out, part.first.y, part.size.y), part.first.x, part.size.x)};
  }

  [[nodiscard]] Job filter_job(const Job& whole, const Part& part) const {
    const Batch out = job_of(whole, part).out;
    return rank_ == 3 ? VolumeJob{whole.in, out, border_, fill_, start_}.job()
                      : Job{whole.in, out, border_, fill_, start_.x, start_.y};
  }

  int rank_;
  Border border_;
  double fill_;
  Voxels start_;
  Part filtered_;
  std::vector<Part> strips_;
};

}  // namespace

std::unique_ptr<Kernel> shift_kernel(const Call& call, const Transforms& transforms,
                                     const WarpOptions& options, const Job& like) {
  const Matrix& matrix = transforms.matrices.front();
  const bool copies = options.interpolation == Interpolation::nearest;
  const bool spreads_fill =
      is_spline(options.interpolation) && options.border == Border::constant && !std::isfinite(options.fill);
  if (!options.fills.empty() || spreads_fill || (copies && transforms.rank == 3))
    return sampler_kernel(call, transforms, options, like);
  if (!copies) return std::make_unique<FractionalShift>(call, transforms, options, like);
  const auto nearest = [&](int axis) { return std::llround(std::floor(matrix.at(axis)[3] + 0.5)); };
  return std::make_unique<WholeShift>(Offset{nearest(0), nearest(1)}, options.border, options.fill);
}

}  // namespace halokit
