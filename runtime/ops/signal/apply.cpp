#include "exec/convert.h"
#include "exec/executor.h"
#include "ops/filter/fused_spectrum.h"
#include "ops/names.h"
#include "ops/signal/choice.h"
#include "ops/signal/complex.h"
#include "ops/signal/direct.h"
#include "ops/signal/fft.h"
#include "ops/signal/fused.h"
#include "ops/signal/polyphase.h"

namespace halokit {

namespace {

/// Signals as the executor sees them: an image with a row for each channel, under a window of one row.
class FirKernel final : public Kernel {
 public:
  /// `transform` is the length of a library's transforms, or 0.
  FirKernel(const Call& call, const FirFilter& filter, const FirJob& job, std::int64_t transform)
      : Kernel({}), filter_(filter), whole_(job) {
    const Layout on_cpu = filter_.writes_interleaved() ? Layout::adjacent_rows : Layout::adjacent;
    const std::int64_t length = job.taps.shape.columns;
    traits_.out = {job.taps.dtype, call.on_gpu() ? Layout::any : on_cpu};
    // Taking interleaved signals apart in the cache is quicker than gathering each.
    if (!call.on_gpu() && on_cpu == Layout::adjacent && is_column_major(job.signals))
      traits_.in.layout = on_cpu;
    traits_.window = {{1, length}, job.signals.shape.rows > 1 ? 1 : 0, job.step};
    // Neighbouring chunks both read the samples under the taps, so those must be a small part of each.
    traits_.unit = {1, round_up(8 * ceil_div(length, job.step), filter_.unit())};
    // A chunk must also fill a few batches of transforms.
    traits_.chunk_bytes = call.on_gpu() ? 64 << 20 : std::max<std::int64_t>(128 << 10, 256 * transform);
    if (job.taps.shape.rows > 1)
      traits_.max_rows = std::max<std::int64_t>(call.overrides->max_span / job.taps.strides.row, 1);
  }

  void run(const Call& call, const Job& job) const override {
    const std::int64_t channels = job.out.shape.rows;
    const auto rows_of = [&](const ConstView& view, std::int64_t first) {
      return view.shape.rows == 1 ? view : crop_rows(view, first, channels);
    };
    filter_.run(call, {rows_of(job.in, job.top), rows_of(whole_.taps, job.first_row), job.out, job.left,
                       whole_.step});
  }

  [[nodiscard]] Work describe(Shape /*out*/) const override { return filter_.describe(whole_); }

 private:
  const FirFilter& filter_;
  FirJob whole_;
};

ProblemKey key_of(const FirJob& job, FirMethod method, const ConstView& host_taps) {
  return {
      fmt::format("fir {}{} {} by {} to {} {}, method {}", is_column_major(job.signals) ? "interleaved " : "",
                  describe(job.signals.shape), name_of(job.signals.dtype), describe(job.taps.shape),
                  describe(job.out.shape), name_of(job.taps.dtype), name_of(method)),
      job.taps.shape == Shape{1, host_taps.shape.columns} && job.step == 1 ? coefficients_of(host_taps) : ""};
}

/// Where few windows overlap, splitting the signals into phases costs more than it saves.
bool suits_polyphase(const Call& call, const FirJob& job, const FirChoice& choice,
                     const ConstView& host_taps) {
  const Rates rates = Rates::of(call, job.taps.dtype);
  const std::int64_t length = job.taps.shape.columns;
  return job.step >= (length <= 16 * job.step ? 8 : 32) && host_taps.shape == Shape{1, length} &&
         call.overrides->variant.empty() &&
         (choice.transform == 0 ||
          polyphase_seconds(rates, job.out.shape.samples(), length) < choice.seconds);
}

void lend_real_kernel(const Call& call, const FirJob& job, FirMethod method, const ConstView& host_taps,
                      const FirChoice* on_cpu, const UseKernel& use) {
  const Specialized* const specialized =
      call.find_specialized([&] { return key_of(job, method, host_taps); });
  FirChoice choice;
  if (const FusedTiling fused = specialized_fused_tiling(specialized, job.taps.shape, true); fused.variant) {
    choice = {fused.tile().samples(), 0, fused};
  } else if (specialized == nullptr || method == FirMethod::fft) {
    choice = on_cpu != nullptr && !call.on_gpu() ? *on_cpu : choose_fir_method(call, job, method, true);
  }
  if (choice.fused.variant && (host_taps.shape != job.taps.shape || !can_fuse(host_taps)))
    choice = choose_fir_method(call, job, method, false);

  if (method != FirMethod::fft && specialized == nullptr && suits_polyphase(call, job, choice, host_taps)) {
    const Scratch taps(call.on_host(), host_taps.shape, DType::float64);
    convert(call.on_host().serial(), flipped(host_taps), taps.view());
    const std::span numbers(static_cast<const double*>(taps.data()), host_taps.shape.columns);
    return lend_polyphase_kernel(call, {{1, job.step}, kept_taps(numbers), 0}, 0, {job.signals, job.out},
                                 use);
  }
  if (choice.fused.variant)
    return use(FirKernel(call, FusedFir(call, choice.fused, host_taps, method), job, 0));
  if (choice.transform == 0) return use(FirKernel(call, DirectFir(call, job, true, specialized), job, 0));
  const bool judges = method == FirMethod::automatic;
  const FftFir filter(choice.transform,
                      judges ? std::optional(TapSummary::of(host_taps, true)) : std::nullopt);
  use(FirKernel(call, filter, job, choice.transform));
}

}  // namespace

void apply_fir(const Call& call, FirJob job, FirMethod method, const ConstView& host_taps,
               const FirChoice* on_cpu) {
  job = job.trimmed();
  const auto lend = [&](std::int64_t part, const Job& like, const UseKernel& use) {
    lend_real_kernel(call, {like.in, channel_of(job.taps, part), like.out, job.first, job.step}, method,
                     channel_of(host_taps, part), job.out.shape.channels == 1 ? on_cpu : nullptr, use);
  };
  execute_by_parts(call, job.taps.shape.channels, {.in = job.signals, .out = job.out, .left = job.first},
                   std::cref(lend));
}

}  // namespace halokit
