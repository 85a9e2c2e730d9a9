#include "halokit/resample.h"

#include "core/dtypes.h"
#include "ops/signal/arguments.h"
#include "ops/signal/batches.h"
#include "ops/signal/complex.h"
#include "ops/signal/polyphase.h"
#include "ops/signal/ratio.h"
#include "ops/signal/stream.h"

namespace halokit {
namespace {

constexpr std::int64_t max_resampling_taps = 1 << 24;

std::int64_t parts_of_taps(const ResampleOptions& options) {
  if (!options.taps) return 1;
  const Shape taps = options.taps->shape;
  if (taps.rows != 1) fail("the taps must be one row, but there are {}", taps.rows);
  checked_channels(1, taps, {});
  if (taps.columns > max_resampling_taps)
    fail("there are {} taps, but the limit is {}", taps.columns, max_resampling_taps);
  return taps.channels;
}

Shape resampled_shape(Shape signals, Ratio ratio, const ResampleOptions& options) {
  ratio = in_lowest_terms(ratio);
  check_signal_shape(signals);
  const Shape out{signals.rows, resampled_length(signals.columns, ratio),
                  std::max(signals.channels, parts_of_taps(options))};
  if (out.columns > max_extent)
    fail("the output would have {} samples, but the limit is {}; use a stream", out.columns, max_extent);
  return out;
}

/// A filter for each part of the taps.
class Resampler {
 public:
  Resampler(Ratio ratio, const ResampleOptions& options, const Execution& execution) {
    ratio = in_lowest_terms(ratio);
    const std::int64_t parts = parts_of_taps(options);
    std::vector<double> given;
    if (options.taps) {
      check_input(*options.taps, "array of taps");
      given = fetch_samples(*options.taps, execution);
      if (const auto bad = std::ranges::find_if(given, [](double tap) { return !std::isfinite(tap); });
          bad != given.end())
        fail("tap {} is {}, but must be finite", (bad - given.begin()) / parts, *bad);
    }
    if (ratio.up == ratio.down) given = parts == 1 ? std::vector{1.0} : std::vector{1.0, 0.0};
    for (std::int64_t part = 0; part < parts; ++part) {
      std::vector<double> own;
      for (std::int64_t i = part; i < std::ssize(given); i += parts)
        own.push_back(given[i] * static_cast<double>(ratio.up));
      const KeptTaps taps = own.empty() ? resampling_taps(ratio) : kept_taps(own);
      filters_.push_back({ratio, taps, (std::ssize(*taps) - 1) / 2, true});
    }
  }

  [[nodiscard]] SignalWindows windows() const { return filters_.front().windows(); }
  [[nodiscard]] std::int64_t parts() const { return std::ssize(filters_); }

  [[nodiscard]] Cost cost(const Call& cpu, bool on_gpu, const SignalPiece& piece) const {
    return {polyphase_seconds(Rates::expected(cpu, on_gpu, sum_type(piece.signals.dtype, piece.out.dtype)),
                              piece.out.shape.samples() * parts(), windows().reach)};
  }

  /// With zeros outside the piece's signals.
  void run(const Call& call, const SignalPiece& piece) const {
    const Job job{.in = piece.signals,
                  .out = piece.out,
                  .left = windows().start(piece.first_output) - piece.first_sample};
    const auto lend = [&](std::int64_t part, const Job& like, const UseKernel& use) {
      lend_polyphase_kernel(call, filters_[part], piece.first_output, like, use);
    };
    execute_by_parts(call, parts(), job, std::cref(lend));
  }

 private:
  std::vector<Polyphase> filters_;
};

void resample_batches(const Batches& batches, Ratio ratio, const ResampleOptions& options,
                      const Execution& execution) {
  check_signals(batches.in(), batches.out(), resampled_shape(batches.in().shape, ratio, options));
  const Resampler resampler(ratio, options, execution);
  if (batches.out().shape.columns == 0) return;
  const SignalBatches signals(batches);
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    return resampler.cost(cpu, on_gpu, {signals.in(), signals.out()});
  };
  Executor::on_best_device(
      execution, signals.in(), signals.traffic(), cost, Capture::allowed, [&](const Executor& executor) {
        const auto run = [&](const SignalPiece& piece) { resampler.run(executor.call(), piece); };
        signals.for_each(executor, [&](const ConstView& in, const View& out) {
          filter_with_border(executor.call(), resampler.windows(), options.border, {in, out}, std::cref(run));
        });
      });
}

}  // namespace

Shape resample_shape(Shape signals, Ratio ratio, const ResampleOptions& options) {
  return as_operation("resample", [&] { return resampled_shape(signals, ratio, options); });
}

void resample(ConstView signals, Ratio ratio, View out, const ResampleOptions& options,
              const Execution& execution) {
  as_operation("resample", [&] { resample_batches({signals, out}, ratio, options, execution); });
}

void resample_array(const nd::ConstView& signals, Ratio ratio, const nd::View& out, const ItemAxes& axes,
                    const ResampleOptions& options, const Execution& execution) {
  const Batches batches(signals, out, axes, resampled_shape(axes.item_shape(signals.shape), ratio, options),
                        false);
  if (batches.count() > 0) resample_batches(batches, ratio, options, execution);
}

void nd::resample(const ConstView& signals, Ratio ratio, const View& out, int axis,
                  const ResampleOptions& options, const Execution& execution) {
  as_operation("resample",
               [&] { resample_array(signals, ratio, out, time_axis(signals, axis), options, execution); });
}

class ResampleStream::State final : public WindowStream {
 public:
  State(Resampler resampler, std::int64_t channels, Border border)
      : WindowStream({resampler.windows(), border, channels, channels, resampler.parts()}),
        resampler_(std::move(resampler)) {}

 private:
  [[nodiscard]] Cost cost(const Call& cpu, bool on_gpu, const SignalPiece& piece) const override {
    return resampler_.cost(cpu, on_gpu, piece);
  }
  void filter(const Call& call, const SignalPiece& piece, DType /*sums*/) override {
    resampler_.run(call, piece);
  }

  Resampler resampler_;
};

ResampleStream::ResampleStream(Ratio ratio, std::int64_t channels, const ResampleOptions& options)
    : state_(as_operation("resample", [&] {
        check_signal_shape({channels, 0});
        return std::make_unique<State>(Resampler(ratio, options, {}), channels, options.border);
      })) {}

ResampleStream::ResampleStream(ResampleStream&&) noexcept = default;
ResampleStream& ResampleStream::operator=(ResampleStream&&) noexcept = default;
ResampleStream::~ResampleStream() = default;

Shape ResampleStream::output_shape(std::int64_t samples, bool is_complex) const {
  return with_stream("resample", state_,
                     [&](State& state) { return state.output_shape(samples, is_complex); });
}

void ResampleStream::process(ConstView block, View out, const Execution& execution) {
  with_stream("resample", state_, [&](State& state) { state.process(block, out, execution); });
}

Shape ResampleStream::flush_shape() const {
  return with_stream("resample", state_, [&](State& state) { return state.flush_shape(); });
}

void ResampleStream::flush(View out, const Execution& execution) {
  with_stream("resample", state_, [&](State& state) { state.flush(out, execution); });
}

void ResampleStream::reset() {
  with_stream("resample", state_, [&](State& state) { state.reset(); });
}

}  // namespace halokit
