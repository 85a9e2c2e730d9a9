#include "ops/volume/blur.h"

#include <cmath>

#include "exec/executor.h"
#include "ops/filter/choice.h"
#include "ops/filter/fused_tiles.h"
#include "ops/volume/plane_transforms.h"

namespace halokit {
namespace {

/// As the executor takes it.
Job job_of(const BlurProblem& problem, const ConstBatch& in, const Batch& out) {
  const Voxels start = problem.start;
  return {in,
          out,
          problem.border,
          0,
          problem.of_volumes ? start.y : start.x,
          problem.of_volumes ? start.z : start.y};
}

/// Images are the planes of one volume.
VolumeJob volume_job_of(const BlurProblem& problem, const ConstBatch& in, const Batch& out) {
  if (problem.of_volumes) return {in, out, problem.border, 0, problem.start};
  return {stacked(in), stacked(out), problem.border, 0, problem.start};
}

class KernelBlur final : public Blur {
 public:
  KernelBlur(std::unique_ptr<Kernel> kernel, const Job& job) : kernel_(std::move(kernel)), job_(job) {}

  void run(const Call& call, const ConstBatch& in, const Combination& finish,
           const Batch& out) const override {
    const Call beside = call.beside(out.memory);
    std::optional<ScratchBatch> apart;
    const Batch sums =
        out.data == finish.b.data ? apart.emplace(beside, out.shape, out.items, out.dtype).batch() : out;
    execute(call, *kernel_, {in, sums, job_.border, 0, job_.left, job_.top});
    combine(beside, sums, finish, out);
  }

  [[nodiscard]] Work describe(Shape out) const override { return kernel_->describe(out); }

 private:
  std::unique_ptr<Kernel> kernel_;
  Job job_;
};

class FusedBlur final : public Blur {
 public:
  FusedBlur(const Call& call, const FusedTiling& tiling, const ConstView& taps, const Job& job)
      : tiles_(call, tiling, taps, false), job_(job) {}

  void run(const Call& call, const ConstBatch& in, const Combination& finish,
           const Batch& out) const override {
    tiles_.transform(call, {in, out, job_.border, 0, job_.left, job_.top}, finish);
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return {"fft", halokit::describe(*tiles_.tiling().variant), tiles_.tiling().flops(out)};
  }

 private:
  FusedTiles tiles_;
  Job job_;
};

class PlanesBlur final : public Blur {
 public:
  PlanesBlur(const Call& call, const BlurProblem& problem, Shape tile)
      : problem_(problem), transforms_(call, problem.taps, problem.like.dtype, tile) {}

  void run(const Call& call, const ConstBatch& in, const Combination& finish,
           const Batch& out) const override {
    Combination own = finish;
    own.b = volume_job_of(problem_, finish.b, out).in;
    transforms_.run(call, volume_job_of(problem_, in, out), &own);
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return transforms_.describe(problem_.of_volumes ? out : Shape{1, out.rows, out.columns});
  }

 private:
  BlurProblem problem_;
  PlaneTransforms transforms_;
};

/// For factors of one plane.
Factors in_plane(VolumeFactors factors) {
  for (double& tap : factors.plane.column) tap *= factors.depth.front();
  return factors.plane;
}

/// The ways to do a problem, and what each costs.
class BlurMethods {
 public:
  BlurMethods(const Call& call, const Rates& rates, const BlurProblem& problem, bool is_resident)
      : problem_(problem),
        job_(job_of(problem, problem.like, writable(problem.like))),
        volumes_{problem.taps, problem.taps.factors(rates.dtype), volume_job_of(problem, job_.in, job_.out),
                 ConvolveMethod::automatic, false} {
    const Shape taps{problem.taps.size.y, problem.taps.size.x};
    // A pass of its own reads two arrays and writes one.
    sums_seconds_ =
        rates.launch + 1.5 * static_cast<double>(job_.out.items * job_.out.shape.samples()) * rates.sample;
    if (problem.of_volumes) {
      sums_seconds_ += (by_sums_ = volumes_.cheapest(call, rates)).cost.seconds;
    } else {
      const double direct = direct_filter_seconds(call, rates, taps, job_);
      const double separable =
          volumes_.factors ? separable_filter_seconds(call, rates, taps, false, job_) : HUGE_VAL;
      by_sums_.method = separable < direct ? ConvolveMethod::separable : ConvolveMethod::direct;
      sums_seconds_ += std::min(direct, separable);
      if (is_resident && job_.out.shape.rows <= 16 * max_grid_blocks &&
          job_.out.shape.columns <= 16 * max_grid_blocks)
        fused_ =
            choose_fused_tiling(call, rates, {job_.out.shape, taps, job_.out.items, false, 1, true, true});
    }
    if (is_resident || problem.of_volumes)
      planes_ = choose_plane_tiling(call, rates, problem.taps.size, volumes_.job);
    if (call.overrides->fft_side > 0 && std::isfinite(planes_.seconds)) planes_.seconds = 0;
  }

  [[nodiscard]] Cost cost(bool gpu) const {
    return {std::min({sums_seconds_, fused_.seconds, planes_.seconds}), gpu && takes_planes()};
  }

  [[nodiscard]] std::unique_ptr<Blur> make(const Call& call, bool is_resident) const {
    const DType dtype = problem_.like.dtype;
    if (takes_planes() && (!call.on_gpu() || cufft_problem(call).empty())) {
      if (is_resident) return std::make_unique<PlanesBlur>(call, problem_, planes_.tile);
      return std::make_unique<KernelBlur>(
          transform_volume_filter(call, problem_.taps, dtype, volumes_.job, planes_.tile), job_);
    }
    if (problem_.of_volumes)
      return std::make_unique<KernelBlur>(volumes_.filter(call, by_sums_, dtype), job_);
    const Taps taps(call, problem_.taps.rows(), false, dtype, false);
    if (fused_.seconds < sums_seconds_) return std::make_unique<FusedBlur>(call, fused_, taps.view(), job_);
    return std::make_unique<KernelBlur>(by_sums_.method == ConvolveMethod::separable
                                            ? separable_filter(call, in_plane(*volumes_.factors), dtype, job_)
                                            : direct_filter(call, taps.view(), job_),
                                        job_);
  }

 private:
  [[nodiscard]] bool takes_planes() const {
    return planes_.seconds < std::min(sums_seconds_, fused_.seconds);
  }

  const BlurProblem& problem_;
  Job job_;
  VolumeProblem volumes_;
  VolumeChoice by_sums_{};
  double sums_seconds_;
  FusedTiling fused_;
  PlaneTiling planes_{{}, HUGE_VAL};
};

}  // namespace

Cost BlurProblem::cost(const Call& call, const Rates& rates) const {
  return BlurMethods(call, rates, *this, true).cost(rates.gpu);
}

std::unique_ptr<Blur> BlurProblem::make(const Call& call) const {
  const bool is_resident = like.memory == call.memory();
  return BlurMethods(call, Rates::of(call, like.dtype), *this, is_resident).make(call, is_resident);
}

}  // namespace halokit
