#include <numeric>

#include "exec/chunks.h"
#include "exec/executor.h"
#include "ops/filter/factored.h"
#include "ops/volume/methods.h"

namespace halokit {
namespace {

/// The sums along z of a slab, with its planes as rows, and then the planes of those. They lie at `between`.
struct SlabJobs {
  SlabJobs(const VolumeJob& job, const VolumeFactors& factors, DType sums, void* between)
      : summed(dense_view(between, {job.out.shape.rows, job.in.shape.columns, job.in.shape.channels}, sums,
                          job.in.memory),
               job.in.items, job.out.shape.rows * job.in.shape.columns * job.in.shape.channels),
        through{as_one_channel(job.in), as_one_channel(summed), job.border, job.fill, 0, job.start.z},
        within{all_planes_of(summed, job.channels),
               all_planes_of(job.out, job.channels),
               job.border,
               job.fill * std::reduce(factors.depth.begin(), factors.depth.end()),
               job.start.x,
               job.start.y} {}

  Batch summed;
  Job through;
  Job within;
};

class SeparableVolumeFilter final : public VolumeKernel {
 public:
  SeparableVolumeFilter(const Call& call, const VolumeFactors& factors, DType sums, const VolumeJob& like,
                        bool may_transform)
      : VolumeKernel(like, factors.size(), sums), factors_(factors), sums_(sums) {
    // The executor may drop the rows that no window reads.
    const ChunkSource source(like.job(), traits_.window);
    const Job read =
        source.job(laid_out(like.in.data, like.in.memory, source.part(), {{}, Layout::adjacent}));
    const VolumeJob dense{read.in,      like.out, like.border, like.fill, {like.start.x, read.left, read.top},
                          like.channels};
    const SlabJobs jobs(dense, factors, sums, nullptr);
    const auto make = may_transform ? factored_filter : separable_filter;
    through_ = make(call, {factors.depth, {1}}, sums, jobs.through);
    within_ = make(call, factors.plane, sums, jobs.within);
    // The filter of the planes brings its own output into form.
    traits_.in.layout = Layout::adjacent;
    traits_.out = {};
    traits_.unit.rows = 16;
    traits_.sample_seconds = through_->traits().sample_seconds + within_->traits().sample_seconds;
    traits_.waits = through_->traits().waits || within_->traits().waits;
    traits_.reusable = through_->traits().reusable && within_->traits().reusable;
  }

  [[nodiscard]] Work describe(Shape out) const override {
    const Voxels taps = factors_.size();
    return {"separable", within_->describe(out).variant,
            2 * static_cast<double>(out.samples()) * static_cast<double>(taps.x + taps.y + taps.z)};
  }

 private:
  void run_on_volumes(const Call& call, const VolumeJob& job) const override {
    constexpr std::int64_t slab_bytes = 64 << 20;
    Traits slab_traits = traits_;
    slab_traits.out = {sums_};
    if (!has_even_planes(job.out)) slab_traits.max_items = 1;
    const Chunks slabs(call, slab_traits, job.job(), slab_bytes, false);
    for (std::int64_t index = 0; index < slabs.count(); ++index) {
      const Job slab = slabs[index];
      const Scratch between(
          call, {slab.out.items * slab.out.shape.rows, job.in.shape.columns, job.in.shape.channels}, sums_);
      const SlabJobs jobs(
          {slab.in, slab.out, job.border, job.fill, {job.start.x, job.start.y, slab.top}, job.channels},
          factors_, sums_, between.data());
      execute(call, *through_, jobs.through);
      execute(call, *within_, jobs.within);
    }
  }

  VolumeFactors factors_;
  DType sums_;
  std::unique_ptr<Filter> through_;
  std::unique_ptr<Filter> within_;
};

}  // namespace

std::unique_ptr<Kernel> separable_volume_filter(const Call& call, const VolumeFactors& factors, DType sums,
                                                const VolumeJob& like, bool may_transform) {
  return std::make_unique<SeparableVolumeFilter>(call, factors, sums, like, may_transform);
}

Cost separable_volume_cost(const Call& call, const Rates& rates, const VolumeFactors& factors,
                           const VolumeJob& job) {
  const SlabJobs jobs(job, factors, rates.dtype, nullptr);
  const Cost through = factored_cost(call, rates, {factors.depth, {1}}, jobs.through);
  const Cost within = factored_cost(call, rates, factors.plane, jobs.within);
  return {through.seconds + within.seconds, through.needs_cufft || within.needs_cufft};
}

}  // namespace halokit
