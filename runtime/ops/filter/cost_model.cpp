#include "ops/filter/cost_model.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/views.h"

namespace halokit {
namespace {

constexpr double nanosecond = 1e-9;
constexpr double picosecond = 1e-12;

/// Memory traffic and arithmetic overlap only in part.
double overlapped(const Rates& rates, double memory, double arithmetic) {
  return std::max(memory, arithmetic) + (rates.gpu ? 0.3 : 0.6) * std::min(memory, arithmetic);
}

/// Outputs, counted so that a job too small to occupy the device costs more for each.
double effective_samples(const Rates& rates, Shape out) {
  const auto samples = static_cast<double>(round_up(out.rows, rates.gpu ? 32 : 6) *
                                           round_up(out.columns * out.channels, rates.gpu ? 128 : 16));
  if (rates.gpu) return std::max(samples + 0.4e6, 1.45e6);
  const std::int64_t tasks = ceil_div(out.rows, 48) * ceil_div(out.columns * out.channels, 2048);
  return samples * static_cast<double>(round_up(tasks, rates.threads)) / static_cast<double>(tasks);
}

}  // namespace

Rates Rates::of(const Call& call, DType dtype) {
  return call.on_gpu() ? cuda(&call.queue.gpu->info, dtype) : cpu(call.target, call.threads, dtype);
}

// Measured on two Zen 3 cores (baseline, AVX2) and on a Xeon's (AVX-512), for float32 and one core.
Rates Rates::cpu(Target level, int threads, DType dtype) {
  const double scale = static_cast<double>(size_of(dtype)) / 4 / threads;
  const double tap = level == Target::avx512 ? 21 : level == Target::avx2 ? 26 : 75;
  const double lone_tap = level == Target::avx512 ? 40 : level == Target::avx2 ? 60 : 85;
  const double fft_point = level == Target::avx512 ? 5.2 : level == Target::avx2 ? 7.2 : 9.5;
  const double fused_point = level == Target::avx512 ? 3.2 : level == Target::avx2 ? 3.5 : 6;
  // Past eight threads, memory gives no more.
  const double crowding = std::max(1.0, threads / 8.0);
  return {dtype,
          false,
          threads,
          2e-6,
          0.85 * nanosecond * scale * crowding,
          tap * picosecond * scale,
          lone_tap * picosecond * scale,
          fft_point * nanosecond * scale * (0.8 + 0.2 * crowding),
          fused_point * nanosecond * scale * (0.5 + 0.5 * crowding)};
}

// Measured on an H100, and scaled by multiprocessors.
Rates Rates::cuda(const GpuInfo* gpu, DType dtype) {
  const double scale =
      static_cast<double>(size_of(dtype)) / 4 * (gpu != nullptr ? 132.0 / gpu->multiprocessors : 1);
  const bool slow_doubles = dtype == DType::float64 && gpu != nullptr && gpu->capability % 10 != 0;
  const double tap = 0.039 * picosecond * scale * (slow_doubles ? 24 : 1);
  return {dtype,
          true,
          1,
          7e-6,
          2.7 * picosecond * scale,
          tap,
          std::max(tap, 0.13 * picosecond * scale),
          20.5 * picosecond * scale * (slow_doubles ? 4 : 1),
          6.6 * picosecond * scale * (slow_doubles ? 12 : 1)};
}

double direct_seconds(const Rates& rates, Shape out, Shape taps, std::int64_t passes) {
  const double tap = std::max(rates.tap, rates.lone_tap / static_cast<double>(taps.rows));
  const auto count = static_cast<double>(passes);
  return (count + 1) * rates.launch +
         effective_samples(rates, out) *
             overlapped(rates, (1.5 * count - 0.5) * rates.sample, static_cast<double>(taps.samples()) * tap);
}

double separable_seconds(const Rates& rates, Shape out, Shape taps, std::int64_t passes_down,
                         std::int64_t passes_across) {
  const auto count = static_cast<double>(passes_down * passes_across);
  const double arithmetic =
      static_cast<double>(taps.rows * passes_across) * (rates.gpu ? 1.6 : 1.1) * rates.tap +
      static_cast<double>((taps.columns + 4) * passes_down) * rates.lone_tap;
  return (count + 2) * rates.launch +
         effective_samples(rates, out) * overlapped(rates, (1.5 * count - 0.5) * rates.sample, arithmetic);
}

double length_cost(const Rates& rates, std::int64_t length) {
  const double doublings = std::log2(static_cast<double>(length) / 256);
  const auto odd = static_cast<std::uint64_t>(length) >> std::countr_zero(static_cast<std::uint64_t>(length));
  // cuFFT has fused kernels only for powers of two.
  if (rates.gpu) return (odd == 1 ? 1 : length <= 768 ? 1.3 : 2.1) * (1 + 0.2 * std::max(0.0, doublings - 2));
  return (1 + (doublings > 0 ? 0.24 * doublings : 0.08 * doublings * doublings)) * (odd <= 5 ? 1 : 1.1);
}

double fft_seconds(const Rates& rates, FftCut down, FftCut across, std::int64_t channels, bool kernel_ready) {
  const std::int64_t tiles = down.tiles * across.tiles;
  const auto points = static_cast<double>(down.length * across.length);
  const double tile = points * rates.fft_point * (down.cost + across.cost) / 2;
  const double kernel = kernel_ready ? 0 : 0.45 * tile;
  if (rates.gpu)
    return static_cast<double>(channels) * (5 * rates.launch + static_cast<double>(tiles) * tile) + kernel +
           3 * rates.launch;
  const std::int64_t rounds = ceil_div(tiles * channels, rates.threads);
  const double one_each = static_cast<double>(rounds) * (tile * rates.threads + 2 * rates.launch);
  const double shared = static_cast<double>(tiles * channels) * (1.2 * tile + 8 * rates.launch);
  return (tiles * channels >= 2 * std::int64_t{rates.threads} || points < 65536 ? one_each : shared) +
         kernel + 4 * rates.launch;
}

double fused_seconds(const Rates& rates, const FusedTiling& tiling, const FusedProblem& problem) {
  const auto points = static_cast<double>(tiling.tile().samples());
  const double doublings = std::max(std::log2(points / 4096), 0.0);
  const auto stride = static_cast<double>(std::min<std::int64_t>(problem.sample_stride, 8));
  const double gaps = stride <= 1 ? 1 : rates.gpu ? 0.6 + 0.55 * stride : 1.8;
  const double tile = points * rates.fused_point * (1 + (rates.gpu ? 0.22 : 0.07) * doublings) * gaps;
  const Shape grid = tiling.grid(problem.out);
  const auto channels = static_cast<double>(problem.out.channels);
  // The host's work is saved when the same taps come again, as they mostly do.
  const double spectrum = problem.repeated ? 0 : 0.3 * 20 * nanosecond * points;
  // The first and last tiles leave much of a GPU idle.
  if (rates.gpu)
    return spectrum + channels * (3 * rates.launch + static_cast<double>(grid.samples() + 200) * tile);

  const std::int64_t on_rim =
      std::min(grid.samples(), 2 * grid.rows + (problem.signal ? 0 : 2 * grid.columns));
  const auto tiles = static_cast<double>(round_up(grid.samples() + on_rim / 3, rates.threads));
  // Reading and writing overlap with nothing, and the short rows of small tiles defeat the prefetchers.
  const double passes = problem.out.samples() <= 1 << 18 ? 0 : problem.signal ? 0.6 : points > 4096 ? 1.5 : 3;
  return spectrum + channels * (3 * rates.launch + tiles * tile) +
         passes * static_cast<double>(problem.out.samples()) * rates.sample;
}

}  // namespace halokit
