#include "core/dtypes.h"
#include "exec/convert.h"
#include "halokit/copy.h"
#include "ops/signal/arguments.h"
#include "ops/signal/choice.h"
#include "ops/signal/stream.h"

namespace halokit {

class FirStream::State final : public WindowStream {
 public:
  State(const ConstView& taps, std::int64_t channels, const FirOptions& options)
      : WindowStream({fir_windows(taps.shape, options), options.border, channels,
                      checked_channels(channels, taps.shape, options), taps.shape.channels}),
        options_(options),
        taps_(taps.shape, DType::float64) {
    check_input(taps, "array of taps");
    copy(taps, taps_.view());
    static_cast<void>(FirTaps(Call::on_cpu(), taps_.view(), DType::float64, options));
  }

 private:
  [[nodiscard]] Cost cost(const Call& cpu, bool on_gpu, const SignalPiece& piece) const override {
    const ConstView outline{nullptr, sum_type(piece.signals.dtype, piece.out.dtype), taps_.shape(), {}};
    const FirJob job{piece.signals, outline, piece.out, 0, options_.decimate};
    return on_gpu ? gpu_cost(cpu, job, options_.method)
                  : Cost{choose_fir_method(cpu, job, options_.method, true).seconds};
  }

  void filter(const Call& call, const SignalPiece& piece, DType sums) override {
    place_taps(call, sums);
    const Shape shape = taps_.shape();
    apply_fir(call, fir_job(windows(), piece, FirTaps::as_used(placed_taps_.view(), shape)), options_.method,
              FirTaps::as_used(checked_->rows(), shape));
  }

  void place_taps(const Call& call, DType sums) {
    if (checked_ && placed_taps_.dtype() == sums && taps_gpu_ == call.queue.gpu) return;
    auto checked = std::make_unique<FirTaps>(call.on_host(), taps_.view(), sums, options_);
    Array placed(checked->rows().shape, sums, call.memory());
    convert(call.unreported(), checked->rows(), placed.view());
    checked_ = std::move(checked);
    placed_taps_ = std::move(placed);
    taps_gpu_ = call.queue.gpu;
  }

  FirOptions options_;
  Array taps_;
  std::unique_ptr<FirTaps> checked_;
  Array placed_taps_;
  const cuda::Gpu* taps_gpu_ = nullptr;
};

FirStream::FirStream(ConstView taps, std::int64_t channels, const FirOptions& options)
    : state_(as_operation("fir", [&] { return std::make_unique<State>(taps, channels, options); })) {}

FirStream::FirStream(FirStream&&) noexcept = default;
FirStream& FirStream::operator=(FirStream&&) noexcept = default;
FirStream::~FirStream() = default;

Shape FirStream::output_shape(std::int64_t samples, bool is_complex) const {
  return with_stream("fir", state_, [&](State& state) { return state.output_shape(samples, is_complex); });
}

void FirStream::process(ConstView block, View out, const Execution& execution) {
  with_stream("fir", state_, [&](State& state) { state.process(block, out, execution); });
}

Shape FirStream::flush_shape() const {
  return with_stream("fir", state_, [&](State& state) { return state.flush_shape(); });
}

void FirStream::flush(View out, const Execution& execution) {
  with_stream("fir", state_, [&](State& state) { state.flush(out, execution); });
}

std::int64_t FirStream::delay() const {
  return with_stream("fir", state_, [&](State& state) { return state.windows().delay; });
}

void FirStream::reset() {
  with_stream("fir", state_, [&](State& state) { state.reset(); });
}

}  // namespace halokit
