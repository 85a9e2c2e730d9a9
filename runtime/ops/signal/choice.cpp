#include "ops/signal/choice.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/views.h"
#include "fft/fft.h"
#include "ops/filter/cost_model.h"
#include "ops/signal/fft.h"

namespace halokit {
namespace {

constexpr std::int64_t max_fft_taps = std::int64_t{1} << 24;
/// Of a library's transforms: for the taps, and on a GPU for each batch.
constexpr double fixed_launches = 3, launches_of_batch = 5;

double direct_seconds(const Rates& rates, const FirJob& job) {
  // A job of few tiles leaves most of the device idle.
  const std::int64_t least =
      rates.gpu ? 340'000 : std::min<std::int64_t>(job.out.shape.samples(), 2048) * rates.threads;
  const auto outputs = static_cast<double>(std::max(job.out.shape.samples(), least));
  const auto taps = static_cast<double>(job.taps.shape.columns);
  const double reads = static_cast<double>(std::min(job.step, job.taps.shape.columns));
  return (2 + taps / 512) * rates.launch + outputs * (taps * rates.tap + 0.3 * (reads + 1) * rates.sample);
}

double fft_seconds(const Rates& rates, const FirJob& job, const Segmenting& cut) {
  // Past this length a transform leaves the cache, or the GPU's shared memory.
  const double cached = rates.gpu ? 8192 : 2048;
  const auto length = static_cast<double>(cut.length);
  const double point = 0.62 * rates.fft_point * (1 + 0.25 * std::max(0.0, std::log2(length / cached)));
  const double batch = static_cast<double>(cut.batch()) * length * point;
  const bool own_taps = job.taps.shape.rows > 1;
  if (rates.gpu) {
    const double taps = own_taps ? 0.4 / static_cast<double>(cut.batch_segments * cut.time_batches) : 0;
    return fixed_launches * rates.launch +
           static_cast<double>(cut.batches()) * (launches_of_batch * rates.launch + batch * (1 + taps));
  }
  const double taps =
      0.4 * static_cast<double>(own_taps ? round_up(cut.channel_batches, rates.threads) : rates.threads);
  return fixed_launches * rates.launch +
         (static_cast<double>(round_up(cut.batches(), rates.threads)) + taps) * (batch + 1e-6);
}

/// `call` only says which variants would run.
FirChoice without_library(const Call& call, const Rates& rates, const FirJob& job, FirMethod method,
                          bool may_fuse) {
  FirChoice best;
  if (method != FirMethod::fft) best.seconds = direct_seconds(rates, job);
  if (method == FirMethod::direct || !may_fuse || job.taps.shape.rows > 1 || job.step > 1) return best;
  // The parts of complex samples are filtered apart.
  const auto spacing = [](const ConstView& view) { return std::abs(sample_stride(channel_of(view, 0))); };
  const std::int64_t stride = std::max(spacing(job.signals), spacing(job.out));
  const FusedTiling fused =
      choose_fused_tiling(call, rates, {job.out.shape, job.taps.shape, 1, true, stride, false});
  return fused.seconds < best.seconds ? FirChoice{fused.tile().samples(), fused.seconds, fused} : best;
}

/// The cheaper of `best` and a library's transforms.
FirChoice with_library(const Call& call, FirChoice best, const Rates& rates, const FirJob& job,
                       FirMethod method) {
  const std::int64_t taps = job.taps.shape.columns;
  if (method == FirMethod::direct || taps > max_fft_taps) return best;
  if (call.overrides->fft_side >= taps) return {call.overrides->fft_side, 0};
  // Pricing each length would be a good part of a short call.
  if (best.seconds <= (fixed_launches + (rates.gpu ? launches_of_batch : 0)) * rates.launch) return best;

  const std::int64_t whole = (job.out.shape.columns - 1) * job.step + taps;
  const std::int64_t shortest =
      std::max<std::int64_t>(static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(taps)), 64);
  const std::int64_t longest = std::max(2 * shortest, std::min<std::int64_t>(32 * shortest, 1 << 20));
  for (std::int64_t length = shortest; length <= longest; length *= 2) {
    const double seconds = fft_seconds(
        rates, job,
        {call, job, length, fft::signal_lanes(rates.gpu ? Target::cuda : call.target, rates.dtype)});
    if (seconds < best.seconds) best = {length, seconds};
    if (length >= whole) break;
  }
  return best;
}

}  // namespace

FirChoice choose_fir_method(const Call& call, const FirJob& job, FirMethod method, bool may_fuse) {
  const Rates rates = Rates::of(call, job.taps.dtype);
  const FirChoice own = without_library(call, rates, job, method, may_fuse);
  if (call.captured && std::isinf(own.seconds)) call.check_may_wait("with a transform of this kind");
  const FirChoice best = call.captured ? own : with_library(call, own, rates, job, method);
  if (std::isinf(best.seconds))
    fail("{} taps are too many for a transform; the limit is {}", job.taps.shape.columns, max_fft_taps);
  if (best.seconds == own.seconds || !call.on_gpu()) return best;
  const std::string missing = cufft_problem(call);
  if (!missing.empty() && std::isinf(own.seconds)) fail(ErrorKind::device, "{}", missing);
  return missing.empty() ? best : own;
}

FirChoice choose_library_transform(const Call& call, const FirJob& job) {
  return with_library(call, {}, Rates::of(call, job.taps.dtype), job, FirMethod::fft);
}

Cost gpu_cost(const Call& cpu, const FirJob& job, FirMethod method) {
  const Rates rates = Rates::cuda(nullptr, job.taps.dtype);
  const FirChoice own = without_library(cpu, rates, job, method, true);
  const FirChoice best = with_library(cpu, own, rates, job, method);
  return {best.seconds, best.seconds < own.seconds};
}

}  // namespace halokit
