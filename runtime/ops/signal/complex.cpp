#include "ops/signal/complex.h"

#include "core/dtypes.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "ops/pointwise/combine.h"

namespace halokit {
namespace {

/// The executor takes each chunk's parts apart, and puts them together again.
class ComplexFilter final : public Kernel {
 public:
  ComplexFilter(const Call& call, std::int64_t parts_of_taps, const Job& like, const MakePartKernel& make)
      : Kernel({}) {
    // A GPU's kernels take any strides, but `combine` does not.
    const Layout layout = call.on_gpu() && parts_of_taps == 1 ? Layout::any : Layout::planar_rows;
    const Needs in{{}, call.on_gpu() ? Layout::any : layout},
        out{sum_type(like.in.dtype, like.out.dtype), layout};
    const auto as_taken = [&](const ConstBatch& batch, const Needs& needs) {
      const bool stays = needs.layout == Layout::any || fits(call, batch, needs);
      return channel_of(stays ? writable(batch) : laid_out(nullptr, batch.memory, batch, needs), 0);
    };
    Job real = like;
    real.in = as_taken(like.in, in);
    real.out = as_taken(like.out, out);
    for (std::int64_t part = 0; part < parts_of_taps; ++part) filters_.at(part) = make(part, real);
    traits_ = filters_[0]->traits();
    traits_.in = in;
    traits_.out = out;
  }

  void run(const Call& call, const Job& job) const override {
    const auto filter = [&](std::int64_t of_taps, std::int64_t of_signals, const Batch& out) {
      Job part = job;
      part.in = channel_of(job.in, of_signals);
      part.out = out;
      execute(call, *filters_.at(of_taps), part);
    };
    const Batch real = channel_of(job.out, 0), imaginary = channel_of(job.out, 1);
    filter(0, 0, real);
    if (job.in.shape.channels == 1) return filter(1, 0, imaginary);
    filter(0, 1, imaginary);
    if (!filters_[1]) return;
    const Scratch crossed(call, real.shape, real.dtype);
    filter(1, 1, crossed.view());
    combine(call, real, {abi::combine_difference, crossed.view()}, real);
    filter(1, 0, crossed.view());
    combine(call, imaginary, {abi::combine_sum, crossed.view()}, imaginary);
  }

  [[nodiscard]] Work describe(Shape out) const override {
    Work work = filters_[0]->describe({out.rows, out.columns});
    work.flops *= filters_[1] ? 4 : 2;
    return work;
  }

 private:
  std::array<std::unique_ptr<Kernel>, 2> filters_;
};

}  // namespace

std::unique_ptr<Kernel> kernel_by_parts(const Call& call, std::int64_t parts_of_taps, const Job& like,
                                        const MakePartKernel& make) {
  if (like.out.shape.channels == 1) return make(0, like);
  return std::make_unique<ComplexFilter>(call, parts_of_taps, like, make);
}

}  // namespace halokit
