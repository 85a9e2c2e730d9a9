#include "ops/filter/factored.h"

#include <numeric>

#include "exec/chunks.h"
#include "exec/executor.h"

namespace halokit {
namespace {

/// Up to this many taps along both axes, a separable filter is sure to win.
constexpr std::int64_t few_taps = 33;
/// Of the output that is made from one array of sums down the columns.
constexpr std::int64_t bytes_at_a_time = 64 << 20;

/// One factor as a kernel, and the part of a job that it does.
struct AxisJob {
  ConstView kernel;
  Job job;

  [[nodiscard]] FilterProblem problem(DType sums) const {
    return {job, kernel.shape, sums, ConvolveMethod::automatic, false, false};
  }
};

/// The jobs of the factors, where the first writes a dense batch at `between`. A lone tap of 1 needs none.
std::vector<AxisJob> axis_jobs(const Factors& factors, const Job& job, DType sums, void* between) {
  const ConstView column = view(factors.column.data(), {std::ssize(factors.column), 1});
  const ConstView row = view(factors.row.data(), {1, std::ssize(factors.row)});
  if (factors.column == std::vector{1.0}) return {{row, job}};
  if (factors.row == std::vector{1.0}) return {{column, job}};
  Job down = job, across = job;
  const Shape shape{job.out.shape.rows, job.in.shape.columns, job.in.shape.channels};
  across.in = down.out = {dense_view(between, shape, sums, job.in.memory), job.in.items, shape.samples()};
  down.left = across.top = 0;
  across.fill *= std::reduce(factors.column.begin(), factors.column.end());
  return {{column, down}, {row, across}};
}

/// A filter for each axis. Its cost grows with the sum of their lengths at most, and transforms bound it.
class AxisByAxis final : public Filter {
 public:
  AxisByAxis(const Call& call, Factors factors, DType sums, const Job& like)
      : Filter(call, factors.shape(), sums), factors_(std::move(factors)) {
    for (const AxisJob& axis : axis_jobs(factors_, like, sums, nullptr)) {
      const Taps& taps = taps_.emplace_back(call, axis.kernel, false, sums, false);
      const Choice choice = choose_method_for(call, axis.problem(sums), taps.view());
      filters_.push_back(choice.method == ConvolveMethod::fft
                             ? choice.transform_filter(call, taps, RangeCare::keep_accuracy)
                             : direct_filter(call, taps.view(), axis.job));
      traits_.waits |= filters_.back()->traits().waits;
    }
    // The filters bring their own jobs into form.
    traits_.out = {};
  }

  void run(const Call& call, const Job& job) const override {
    if (filters_.size() == 1) return execute(call, *filters_.front(), job);
    const Chunks chunks(call, {.out = {dtype()}, .window = traits_.window, .max_items = traits_.max_items},
                        job, bytes_at_a_time, true);
    for (std::int64_t index = 0; index < chunks.count(); ++index) {
      const Job part = chunks[index];
      const Scratch between(
          call, {part.out.items * part.out.shape.rows, part.in.shape.columns, part.in.shape.channels},
          dtype());
      const std::vector<AxisJob> axes = axis_jobs(factors_, part, dtype(), between.data());
      for (const int axis : {0, 1}) execute(call, *filters_[axis], axes[axis].job);
    }
  }

  [[nodiscard]] Work describe(Shape out) const override {
    Work work = filters_.back()->describe(out);
    if (filters_.size() > 1) work.flops += filters_.front()->describe(out).flops;
    return work;
  }

 private:
  Factors factors_;
  std::deque<Taps> taps_;
  std::vector<std::unique_ptr<Filter>> filters_;
};

struct Estimate {
  Cost cost;
  bool axis_by_axis;
};

Estimate estimate(const Call& call, const Rates& rates, const Factors& factors, const Job& job) {
  const Shape taps = factors.shape();
  const Cost separable{separable_filter_seconds(call, rates, taps, factors.is_box(), job)};
  if (std::max(taps.rows, taps.columns) <= few_taps && job.out.shape.rows >= few_taps)
    return {separable, false};
  Cost apart;
  for (const AxisJob& axis : axis_jobs(factors, job, rates.dtype, nullptr)) {
    const Cost one = cost_at(call, rates, axis.problem(rates.dtype));
    apart = {apart.seconds + one.seconds, apart.needs_cufft || one.needs_cufft};
  }
  return apart.seconds < separable.seconds ? Estimate{apart, true} : Estimate{separable, false};
}

}  // namespace

std::unique_ptr<Filter> factored_filter(const Call& call, const Factors& factors, DType sums,
                                        const FilterUse& use) {
  if (use.specialized == nullptr && call.overrides->variant.empty() &&
      estimate(call, Rates::of(call, sums), factors, *use.job).axis_by_axis)
    return std::make_unique<AxisByAxis>(call, factors, sums, *use.job);
  return separable_filter(call, factors, sums, use);
}

Cost factored_cost(const Call& call, const Rates& rates, const Factors& factors, const Job& job) {
  return estimate(call, rates, factors, job).cost;
}

}  // namespace halokit
