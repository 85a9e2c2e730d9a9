#include "halokit/fir.h"

#include "exec/constants.h"
#include "ops/signal/arguments.h"
#include "ops/signal/batches.h"
#include "ops/signal/choice.h"

namespace halokit {
namespace {

Shape fir_output_shape(Shape signals, Shape taps, const FirOptions& options) {
  const std::int64_t channels = checked_channels(signals.rows, taps, options);
  check_signal_shape(signals);
  return {channels, ceil_div(signals.columns, options.decimate), std::max(signals.channels, taps.channels)};
}

void fir_batches(const Batches& batches, const ConstView& taps, const FirOptions& options,
                 const Execution& execution) {
  const DType sums =
      check_signals(batches.in(), batches.out(), fir_output_shape(batches.in().shape, taps.shape, options));
  check_input(taps, "array of taps");
  if (batches.out().shape.columns == 0) return;

  const SignalBatches signals(batches);
  const SignalWindows windows = fir_windows(taps.shape, options);
  FirJob outline = fir_job(windows, {signals.in(), signals.out()}, taps).trimmed();
  outline.taps.dtype = sums;
  std::optional<FirChoice> on_cpu;
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    if (on_gpu) return gpu_cost(cpu, outline, options.method);
    const FirChoice choice = choose_fir_method(cpu, outline, options.method, true);
    // Any other border makes pieces, which need choices of their own.
    if (options.border == Border::constant) on_cpu = choice;
    return Cost{choice.seconds};
  };
  Executor::on_best_device(
      execution, signals.in(), signals.traffic(), cost, Capture::allowed, [&](const Executor& executor) {
        if (taps.memory == Memory::cuda) executor.check_beside_input(taps, "array of taps");
        const Call& call = executor.call();
        const FirTaps checked(call, taps, sums, options);
        const Constants placed(call, checked.rows());
        const auto run = [&](const SignalPiece& piece) {
          apply_fir(call, fir_job(windows, piece, FirTaps::as_used(placed.view(), taps.shape)),
                    options.method, FirTaps::as_used(checked.rows(), taps.shape),
                    on_cpu ? &*on_cpu : nullptr);
        };
        signals.for_each(executor, [&](const ConstView& in, const View& out) {
          filter_with_border(call, windows, options.border, {in, out}, std::cref(run));
        });
      });
}

}  // namespace

Shape fir_shape(Shape signals, Shape taps, const FirOptions& options) {
  return as_operation("fir", [&] { return fir_output_shape(signals, taps, options); });
}

void fir(ConstView signals, ConstView taps, View out, const FirOptions& options, const Execution& execution) {
  as_operation("fir", [&] { fir_batches({signals, out}, taps, options, execution); });
}

void fir_array(const nd::ConstView& signals, const ConstView& taps, const nd::View& out, ItemAxes axes,
               const FirOptions& options, const Execution& execution) {
  const int last = axis_index(signals.shape, axes.channels ? -2 : -1);
  if (last > 0 && (taps.shape.rows > 1 || options.bank)) axes.rows = axes.columns == last ? last - 1 : last;
  const Batches batches(signals, out, axes,
                        fir_output_shape(axes.item_shape(signals.shape), taps.shape, options), false);
  if (batches.count() > 0) fir_batches(batches, taps, options, execution);
}

void nd::fir(const ConstView& signals, halokit::ConstView taps, const View& out, int axis,
             const FirOptions& options, const Execution& execution) {
  as_operation("fir", [&] { fir_array(signals, taps, out, time_axis(signals, axis), options, execution); });
}

}  // namespace halokit
