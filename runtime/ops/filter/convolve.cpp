#include "halokit/convolve.h"

#include "core/dtypes.h"
#include "core/views.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "ops/filter/arrays.h"
#include "ops/filter/choice.h"
#include "ops/filter/folding.h"
#include "ops/filter/fused_spectrum.h"
#include "ops/filter/geometry.h"
#include "ops/filter/matrix.h"
#include "ops/filter/skipping.h"
#include "ops/names.h"

namespace halokit {
namespace {

/// A kernel on the GPU with more taps than this is not fetched just to see whether it is separable.
constexpr std::int64_t max_fetched_taps = std::int64_t{128} * 128;

/// A validated job with its taps.
class Prepared {
 public:
  /// With `lasting`, nothing refers to the kernel or the stream.
  Prepared(const Batches& batches, const ConstView& kernel, const ConvolveOptions& options,
           Operation operation, bool lasting)
      : kernel_(kernel), flip_(operation == Operation::convolve), traffic_(Traffic::of(batches)) {
    // A plan sees only the shapes and types of its arrays.
    traffic_.in_place &= !lasting;
    const ConstBatch image = batches.in();
    const Batch out = batches.out();
    check_input(image, "image");
    check_input(kernel, "kernel");
    check_output(out, filtered_shape(image.shape, kernel.shape, options.mode));
    job_ = filter_job(image, kernel.shape, out, options, operation);
    skips_ = has_nan_to_skip(options.nan, job_);
    const bool may_transform =
        options.method == ConvolveMethod::fft ||
        (options.method == ConvolveMethod::automatic && kernel.shape.samples() > max_summed_skipping_taps);
    sums_only_ = skips_ && !may_transform;
    const DType sums = skips_ && may_transform ? DType::float64 : sum_type(image.dtype, out.dtype);
    if (options.method == ConvolveMethod::matrix)
      check_matrix_size(out.shape, kernel.shape, 4 + size_of(sums));
    if (kernel.memory == Memory::cuda && image.memory == Memory::host)
      fail("the kernel is on the GPU, but the image is not");

    folded_ = folded_kernel(kernel, sums, image.shape, options);
    if (folded_) {
      kernel_ = folded_->view();
      job_ = filter_job(image, kernel_.shape, out, options, operation);
    }
    problem_ = {skips_ ? inner_job(job_, sums) : job_, kernel_.shape, sums, options.method, false, lasting};
  }

  /// Chooses the device and the method, and then calls `use(executor, filter)`.
  template <class Use>
  void on_best_device(const Execution& execution, Capture capture, const Use& use) {
    // The device for host data depends on the kernel, which is then on the host too.
    if (kernel_.memory == Memory::host) read_taps(Call::on_cpu(execution));
    const auto cost = [&](const Call& cpu, bool on_gpu) {
      return on_gpu ? cost_at(cpu, Rates::cuda(nullptr, problem_.dtype), problem_)
                    : Cost{on_cpu_.emplace(choose_method(cpu, problem_)).seconds};
    };
    Executor::on_best_device(execution, job().in, traffic_, cost, capture, [&](const Executor& executor) {
      executor.check_beside_input(job().out, "output");
      if (kernel_.memory == Memory::cuda) {
        executor.check_beside_input(kernel_, "kernel");
        read_taps(executor.call());
      }
      std::unique_ptr<Kernel> filter = make_filter(executor.call());
      if (skips_) filter = skipping_filter(std::move(filter), problem_.dtype, TapTotals::of(taps_->view()));
      use(executor, std::move(filter));
    });
  }

  [[nodiscard]] const Job& job() const { return job_; }

 private:
  void read_taps(const Call& call) {
    const ConvolveMethod method = problem_.method;
    const bool automatic = method == ConvolveMethod::automatic;
    const bool large = kernel_.shape.samples() > max_fetched_taps;
    const bool may_stay = !problem_.repeated && !call.captured && !skips_ &&
                          (method == ConvolveMethod::fft || (automatic && large));
    taps_.emplace(call, kernel_, flip_, problem_.dtype, may_stay);
    if (automatic || method == ConvolveMethod::separable) factors_ = taps_->rank_one_factors();
    problem_.rank_one = factors_.has_value();
    problem_.is_box = factors_ && factors_->is_box();
    if (method == ConvolveMethod::separable && !factors_) {
      fail("the {} kernel is not separable: it is no product of a column and a row, to {} rounding",
           describe(kernel_.shape), name_of(problem_.dtype));
    }
    if (sums_only_ && automatic)
      problem_.method = factors_ ? ConvolveMethod::separable : ConvolveMethod::direct;
  }

  /// It refers to this object's taps.
  std::unique_ptr<Filter> make_filter(Call call) {
    call.lasting = problem_.repeated;
    const DType sums = problem_.dtype;
    const Specialized* const specialized = skips_ ? nullptr : call.find_specialized([&] { return key(); });
    Choice choice{ConvolveMethod::direct, 0};
    if (const FusedTiling fused = specialized_fused_tiling(specialized, problem_.taps, false);
        fused.variant) {
      choice = {.method = ConvolveMethod::fft, .seconds = 0, .fused = fused};
    } else if (specialized == nullptr || problem_.method == ConvolveMethod::fft) {
      choice = on_cpu_ && !call.on_gpu() ? *on_cpu_ : choose_method(call, problem_);
    } else if (specialized->algorithm == "separable") {
      choice.method = ConvolveMethod::separable;
    }
    if ((choice.method != ConvolveMethod::fft || choice.is_fused()) && !taps_->on_host())
      taps_.emplace(call, kernel_, flip_, sums, false);
    if (choice.is_fused() && !can_fuse(taps_->view()))
      choice = choose_method_for(call, problem_, taps_->view());

    FilterUse use(problem_.job);
    use.specialized = specialized;
    const bool forced = problem_.method != ConvolveMethod::automatic;
    std::unique_ptr<Filter> filter;
    call.timed(&Report::startup_seconds, [&] {
      switch (choice.method) {
        case ConvolveMethod::separable: filter = separable_filter(call, *factors_, sums, use); break;
        case ConvolveMethod::fft:
          filter = choice.transform_filter(call, *taps_,
                                           forced ? RangeCare::refuse_overflow : RangeCare::keep_accuracy);
          break;
        case ConvolveMethod::matrix: filter = matrix_filter(call, taps_->view()); break;
        default: filter = direct_filter(call, taps_->view(), use);
      }
    });
    return filter;
  }

  [[nodiscard]] ProblemKey key() const {
    return {fmt::format("convolve {} {} by {}{} to {} {}, border {}, method {}", describe(job().in.shape),
                        name_of(job().in.dtype), problem_.rank_one ? "separable " : "",
                        describe(problem_.taps), describe(job().out.shape),
                        name_of(FilterUse(job()).can_store_integers(0) ? job().out.dtype : problem_.dtype),
                        name_of(job().border), name_of(problem_.method)),
            coefficients_of(taps_->view())};
  }

  ConstView kernel_;
  bool flip_;
  Traffic traffic_;
  Job job_;
  bool skips_ = false;
  bool sums_only_ = false;
  FilterProblem problem_{};  ///< Its job is the inner one, if NaN is skipped.
  std::optional<Array> folded_;
  std::optional<Taps> taps_;
  std::optional<Factors> factors_;
  std::optional<Choice> on_cpu_;
};

void filter_once(const Batches& batches, const ConstView& kernel, const ConvolveOptions& options,
                 const Execution& execution, Operation operation) {
  Prepared prepared(batches, kernel, options, operation, false);
  prepared.on_best_device(execution, Capture::allowed,
                          [&](const Executor& executor, std::unique_ptr<Kernel> filter) {
                            executor.run(std::move(filter), batches, prepared.job());
                          });
}

void check_as_planned(const ConstView& view, const ConstView& planned, std::string_view what) {
  if (view.shape == planned.shape && view.dtype == planned.dtype && view.memory == planned.memory) return;
  const auto text = [](const ConstView& array) {
    return fmt::format("{} {} on the {}", describe(array.shape), name_of(array.dtype),
                       array.memory == Memory::cuda ? "GPU" : "host");
  };
  fail("the {} is {}, but the plan is for {}", what, text(view), text(planned));
}

}  // namespace

bool is_volume_kernel(const nd::Extents& kernel, const nd::Axes& axes) {
  const bool has_three = kernel.size() == 3 && (kernel[2] != 1 || axes.along.size() == 3);
  if (axes.along.size() == 3 ? !has_three : has_three && !axes.along.empty())
    fail("the kernel has {} axes, but axes names {}", kernel.size(), axes.along.size());
  return has_three;
}

ItemAxes kernel_axes(const nd::Extents& kernel) {
  if (kernel.size() > 3) fail("the kernel has {} axes, but can have at most 3", kernel.size());
  return kernel.size() == 1 ? ItemAxes{{}, 0} : ItemAxes{0, 1};
}

void convolve_images(const nd::ConstView& images, ConstView kernel, const nd::View& out,
                     const nd::Axes& named, ConvolveOptions options, const Execution& execution,
                     Operation operation) {
  ItemAxes axes = item_axes(images, "image", named, 1, 2);
  if (named.along.size() == 1) {
    if (kernel.shape.rows != 1)
      fail("the kernel is {}, but along one axis it must be one row", describe(kernel.shape));
    const int along = axes.columns;
    axes = widened(axes, images);
    if (axes.columns != along) {
      kernel = transposed(kernel);
      std::swap(options.origin.x, options.origin.y);
    }
  }
  const Batches batches(images, out, axes,
                        filtered_shape(axes.item_shape(images.shape), kernel.shape, options.mode), true);
  if (batches.count() > 0) filter_once(batches, kernel, options, execution, operation);
}

Shape convolve_shape(Shape image, Shape kernel, Mode mode) {
  return as_operation("convolve", [&] { return filtered_shape(image, kernel, mode); });
}

void convolve(ConstView image, ConstView kernel, View out, const ConvolveOptions& options,
              const Execution& execution) {
  as_operation("convolve", [&] {
    filter_once({image, out}, kernel, options, execution, Operation::convolve);
  });
}

void correlate(ConstView image, ConstView kernel, View out, const ConvolveOptions& options,
               const Execution& execution) {
  as_operation("correlate", [&] {
    filter_once({image, out}, kernel, options, execution, Operation::correlate);
  });
}

struct ConvolvePlan::State {
  std::optional<Prepared> prepared;
  std::unique_ptr<Kernel> filter;
  Operation operation = Operation::convolve;
  Call call;
  /// Where a GPU was a free choice: all that the CPU needs to stand in for it.
  std::optional<Array> spare_kernel;
  ConvolveOptions options;
};

ConvolvePlan::ConvolvePlan(ConstView image, ConstView kernel, View out, const ConvolveOptions& options,
                           const Execution& execution, Operation operation) {
  as_operation(name_of(operation), [&] {
    const auto state = std::make_shared<State>();
    state->operation = operation;
    state->options = options;

    Prepared& prepared = state->prepared.emplace(Batches(image, out), kernel, options, operation, true);
    prepared.on_best_device(execution, Capture::refused,
                            [&](const Executor& executor, std::unique_ptr<Kernel> filter) {
                              executor.call().wait();
                              state->call = executor.call();
                              state->filter = std::move(filter);
                            });
    if (state->call.on_gpu() && image.memory == Memory::host && execution.device == Device::automatic)
      convert(Call::on_cpu(), kernel, state->spare_kernel.emplace(kernel.shape, kernel.dtype).view());
    state_ = state;
  });
}

void ConvolvePlan::run(ConstView image, View out, const Execution& execution) const {
  if (!state_) fail("convolve: the plan has been moved from");
  as_operation(name_of(state_->operation), [&] {
    check_as_planned(image, state_->prepared->job().in, "image");
    check_as_planned(out, state_->prepared->job().out, "output");
    check_input(image, "image");
    check_output(out, out.shape);
    Execution planned = execution;
    planned.overrides = state_->call.overrides;
    planned.device = state_->call.on_gpu() ? Device::cuda : Device::cpu;
    if (execution.device != Device::automatic && execution.device != planned.device)
      fail("the plan is for another device");
    const Batches batches(image, out);
    const bool may_use_cpu = state_->spare_kernel && execution.device == Device::automatic;
    if (!may_use_cpu || !batches.overwrites_input()) {
      try {
        const Executor executor(planned, image, Capture::allowed);
        executor.check_beside_input(out, "output");
        if (executor.call().queue.gpu != state_->call.queue.gpu) fail("the plan is for another GPU");
        executor.call().keep(state_);
        return executor.run(*state_->filter, batches, state_->prepared->job());
      } catch (const Error& error) {
        if (!may_use_cpu || !Executor::is_gpu_failure(error)) throw;
      }
    }
    planned.device = Device::cpu;
    filter_once(batches, state_->spare_kernel->view(), state_->options, planned, state_->operation);
  });
}

}  // namespace halokit
