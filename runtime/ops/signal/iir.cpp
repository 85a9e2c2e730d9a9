#include "halokit/iir.h"

#include "core/dtypes.h"
#include "exec/constants.h"
#include "exec/convert.h"
#include "ops/pointwise/combine.h"
#include "ops/signal/arguments.h"
#include "ops/signal/batches.h"
#include "ops/signal/recursion.h"
#include "ops/signal/stream.h"

namespace halokit {
namespace {

/// For each sample and each section, on one core. Moving the samples costs as much as three more.
constexpr double section_seconds = 0.2 * nanosecond;

/// Writes the first sample of each signal to a whole row.
void repeat_first(const Call& call, ConstView signals, const View& out) {
  signals.shape = out.shape;
  signals.strides.column = 0;
  convert(call, signals, out);
}

/// What comes before the signals: 2 x[0] - x[n], for n from `length` down to 1.
class OddReflection {
 public:
  OddReflection(const Call& call, const ConstView& signals, std::int64_t length)
      : samples_(call, {signals.shape.rows, length}, DType::float64) {
    const Scratch ends(call, view().shape, DType::float64);
    repeat_first(call, signals, ends.view());
    convert(call, right_to_left(crop_columns(signals, 1, length)), view());
    combine(call, ends.view(), {abi::combine_difference, view()}, view());
    combine(call, view(), {abi::combine_sum, ends.view()}, view());
  }

  [[nodiscard]] const View& view() const { return samples_.view(); }

 private:
  Scratch samples_;
};

/// Any output may depend on any earlier sample, so signals stay whole.
class IirKernel final : public Kernel {
 public:
  /// `states` has a row for each channel and a channel for each part, in the call's memory. Without data,
  /// signals start from rest.
  IirKernel(const Cascade& cascade, bool zero_phase, const View& states = {})
      : Kernel({.sample_seconds =
                    section_seconds * static_cast<double>((cascade.size() + 3) * (zero_phase ? 2 : 1))}),
        cascade_(cascade),
        zero_phase_(zero_phase),
        states_(states) {}

  void run(const Call& call, const Job& job) const override {
    for (std::int64_t part = 0; part < job.in.shape.channels; ++part) {
      const ConstView in = channel_of(job.in, part);
      const View out = channel_of(job.out, part);
      if (states_.data != nullptr) {
        run_cascade(call, cascade_, in, out, channel_of(states_, part));
        continue;
      }
      const Scratch states(call, {in.shape.rows, cascade_.state_size()}, DType::float64);
      clear(call, states.view());
      zero_phase_ ? run_both_ways(call, in, out, states.view())
                  : run_cascade(call, cascade_, in, out, states.view());
    }
  }

  [[nodiscard]] Work describe(Shape out) const override {
    const std::int64_t steps = out.samples() * cascade_.size() * (zero_phase_ ? 2 : 1);
    return {"recursive", "", static_cast<double>(2 * steps * abi::iir_coefficients)};
  }

  [[nodiscard]] Cost cost(const Call& cpu, bool on_gpu, Shape signals) const {
    return {static_cast<double>(signals.samples()) * traits_.sample_seconds / (on_gpu ? 100 : cpu.threads)};
  }

 private:
  /// Each pass starts as if its first sample had lasted forever.
  void run_both_ways(const Call& call, const ConstView& in, const View& out, const View& states) const {
    const OddReflection head(call, in, cascade_.padding()),
        reversed_tail(call, right_to_left(in), cascade_.padding());
    const View tail = right_to_left(reversed_tail.view());
    const StagedOutput between(call, out, {sum_type(in.dtype, out.dtype)});
    const std::vector<double> of_one = cascade_.steady_state();
    const Constants steady(call, view(of_one.data(), {1, std::ssize(of_one)}));
    ConstView for_each_row = steady.view();
    for_each_row.shape = states.shape;
    for_each_row.strides.row = 0;
    const auto start_with = [&](const View& padding) {
      repeat_first(call, padding, states);
      combine(call, states, {abi::combine_product, for_each_row}, states);
      run_cascade(call, cascade_, padding, padding, states);
    };
    start_with(head.view());
    run_cascade(call, cascade_, in, between.view(), states);
    run_cascade(call, cascade_, tail, tail, states);
    start_with(right_to_left(tail));
    run_cascade(call, cascade_, right_to_left(between.view()), right_to_left(out), states);
  }

  const Cascade& cascade_;
  bool zero_phase_;
  View states_;
};

void iir_batches(const Batches& batches, const ConstView& sections, const IirOptions& options,
                 const Execution& execution) {
  const Shape shape = batches.in().shape;
  check_signal_shape(shape);
  check_signals(batches.in(), batches.out(), shape);
  const Cascade cascade(sections, execution);
  if (options.zero_phase && shape.columns <= cascade.padding())
    fail("zero phase extends each end by {} samples, and needs longer signals than that, but these have {}",
         cascade.padding(), shape.columns);
  if (shape.columns == 0) return;
  const SignalBatches signals(batches);
  const IirKernel kernel(cascade, options.zero_phase);
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    return kernel.cost(cpu, on_gpu, signals.in().shape);
  };
  Executor::on_best_device(execution, signals.in(), signals.traffic(), cost, Capture::allowed,
                           [&](const Executor& executor) {
                             signals.for_each(executor, [&](const ConstView& in, const View& out) {
                               execute(executor.call(), kernel, {in, out});
                               report_work(executor.call(), kernel, out.shape);
                             });
                           });
}

}  // namespace

void iir(ConstView signals, ConstView sections, View out, const IirOptions& options,
         const Execution& execution) {
  as_operation("iir", [&] { iir_batches({signals, out}, sections, options, execution); });
}

void iir_array(const nd::ConstView& signals, const ConstView& sections, const nd::View& out,
               const ItemAxes& axes, const IirOptions& options, const Execution& execution) {
  const Batches batches(signals, out, axes, axes.item_shape(signals.shape), false);
  if (batches.count() > 0) iir_batches(batches, sections, options, execution);
}

void nd::iir(const ConstView& signals, halokit::ConstView sections, const View& out, int axis,
             const IirOptions& options, const Execution& execution) {
  as_operation("iir",
               [&] { iir_array(signals, sections, out, time_axis(signals, axis), options, execution); });
}

class IirStream::State {
 public:
  State(const ConstView& sections, std::int64_t channels) : cascade_(sections, {}), channels_(channels) {
    check_signal_shape({channels, 0});
  }

  void process(const ConstView& block, const View& out, const Execution& execution) {
    check_block(block, channels_, parts_);
    check_signals(block, out, block.shape);
    if (block.shape.columns == 0) return;
    const auto cost = [&](const Call& cpu, bool on_gpu) {
      return IirKernel(cascade_, false).cost(cpu, on_gpu, block.shape);
    };
    Executor::on_best_device(execution, block, Traffic::of({block, out}), cost, Capture::refused,
                             [&](const Executor& executor) {
                               executor.check_beside_input(out, "output");
                               executor.timed([&] { filter(executor.call(), block, out); });
                             });
    parts_ = block.shape.channels;
  }

  void reset() { parts_ = 0; }

 private:
  /// It works on a copy of the state, so a block that is cancelled leaves that as it was.
  void filter(const Call& call, const ConstView& block, const View& out) {
    const Shape shape{channels_, cascade_.state_size(), block.shape.channels};
    states_.place(call, block.memory, shape, DType::float64, 0, parts_ > 0 ? shape.columns : 0);
    if (parts_ == 0) clear(call.beside(block.memory), states_.view());
    const StagedInput states(call.unreported(), states_.view(), {{}, Layout::planar_rows, true});
    const IirKernel kernel(cascade_, false, states.view());
    execute(call, kernel, {block, out});
    report_work(call, kernel, out.shape);
    Call to_the_end = call.unreported();
    to_the_end.cancel = nullptr;
    convert(to_the_end, states.view(), states_.view());
  }

  Cascade cascade_;
  std::int64_t channels_;
  std::int64_t parts_ = 0;  ///< Of this signal's samples, once there are any.
  KeptArray states_;
};

IirStream::IirStream(ConstView sections, std::int64_t channels)
    : state_(as_operation("iir", [&] { return std::make_unique<State>(sections, channels); })) {}

IirStream::IirStream(IirStream&&) noexcept = default;
IirStream& IirStream::operator=(IirStream&&) noexcept = default;
IirStream::~IirStream() = default;

void IirStream::process(ConstView block, View out, const Execution& execution) {
  with_stream("iir", state_, [&](State& state) { state.process(block, out, execution); });
}

void IirStream::reset() {
  with_stream("iir", state_, [&](State& state) { state.reset(); });
}

}  // namespace halokit
