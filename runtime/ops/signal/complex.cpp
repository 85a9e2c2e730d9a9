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
  /// `imaginary` is null for real taps.
  ComplexFilter(const Kernel& real, const Kernel* imaginary, const Needs& in, const Needs& out)
      : Kernel(real.traits()), filters_{&real, imaginary} {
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
    if (filters_[1] == nullptr) return;
    const Scratch crossed(call, real.shape, real.dtype);
    filter(1, 1, crossed.view());
    combine(call, real, {abi::combine_difference, crossed.view()}, real);
    filter(1, 0, crossed.view());
    combine(call, imaginary, {abi::combine_sum, crossed.view()}, imaginary);
  }

  [[nodiscard]] Work describe(Shape out) const override {
    Work work = filters_[0]->describe({out.rows, out.columns});
    work.flops *= filters_[1] != nullptr ? 4 : 2;
    return work;
  }

 private:
  std::array<const Kernel*, 2> filters_;
};

}  // namespace

void execute_by_parts(const Call& call, std::int64_t parts_of_taps, const Job& job,
                      const LendPartKernel& lend) {
  const auto run = [&](const Kernel& kernel) {
    execute(call, kernel, job);
    report_work(call, kernel, job.out.shape);
  };
  if (job.out.shape.channels == 1) return lend(0, job, std::cref(run));

  // A GPU's kernels take any strides, but `combine` does not.
  const Layout layout = call.on_gpu() && parts_of_taps == 1 ? Layout::any : Layout::planar_rows;
  const Needs in{{}, call.on_gpu() ? Layout::any : layout},
      out{sum_type(job.in.dtype, job.out.dtype), layout};
  const auto as_taken = [&](const ConstBatch& batch, const Needs& needs) {
    const bool stays = needs.layout == Layout::any || fits(call, batch, needs);
    return channel_of(stays ? writable(batch) : laid_out(nullptr, batch.memory, batch, needs), 0);
  };
  Job part = job;
  part.in = as_taken(job.in, in);
  part.out = as_taken(job.out, out);
  const auto with_real = [&](const Kernel& real) {
    if (parts_of_taps == 1) return run(ComplexFilter(real, nullptr, in, out));
    const auto with_both = [&](const Kernel& imaginary) { run(ComplexFilter(real, &imaginary, in, out)); };
    lend(1, part, std::cref(with_both));
  };
  lend(0, part, std::cref(with_real));
}

}  // namespace halokit
