#include "ops/filter/cost_model.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/views.h"

namespace halokit {
namespace {

/// Outputs, counted so that a job too small to occupy the device costs more for each.
double effective_samples(const Rates& rates, Shape out, std::int64_t items) {
  const auto samples = static_cast<double>(items * round_up(out.rows, rates.gpu ? 32 : 6) *
                                           round_up(out.columns * out.channels, rates.gpu ? 128 : 16));
  if (rates.gpu) return std::max(samples + 0.4e6, 1.45e6);
  const std::int64_t tasks = items * ceil_div(out.rows, 48) * ceil_div(out.columns * out.channels, 2048);
  return samples * static_cast<double>(round_up(tasks, rates.threads)) / static_cast<double>(tasks);
}

/// How many times as long a tile takes, because its samples are not adjacent.
double cost_of_gaps(const Rates& rates, const FusedProblem& problem, std::int64_t points) {
  // A CPU takes interleaved signals apart, a tile of each at a time. Those may not fit its cache.
  if (problem.signal && !rates.gpu) return problem.sample_stride * points > 1 << 17 ? 2 : 1;
  const auto stride = static_cast<double>(std::min<std::int64_t>(problem.sample_stride, 8));
  if (stride <= 1) return 1;
  // The channels of an image share their cache lines on a GPU, and are taken apart once on a CPU.
  const bool colour = !problem.signal && problem.out.channels > 1;
  if (rates.gpu) return colour ? 1 + 0.1 * stride : 0.6 + 0.55 * stride;
  return colour ? 1.1 : 1.5;
}

}  // namespace

double direct_seconds(const Rates& rates, Shape out, std::int64_t items, Shape taps, std::int64_t passes) {
  const double tap = std::max(rates.tap, rates.lone_tap / static_cast<double>(taps.rows));
  const auto count = static_cast<double>(passes);
  return (count + 1) * rates.launch +
         effective_samples(rates, out, items) *
             overlapped(rates, (1.5 * count - 0.5) * rates.sample, static_cast<double>(taps.samples()) * tap);
}

double separable_seconds(const Rates& rates, Shape out, std::int64_t items, Shape taps,
                         std::int64_t passes_down, std::int64_t passes_across) {
  const auto count = static_cast<double>(passes_down * passes_across);
  const double arithmetic =
      static_cast<double>(taps.rows * passes_across) * (rates.gpu ? 1.6 : 1.1) * rates.tap +
      static_cast<double>((taps.columns + 4) * passes_down) * rates.lone_tap;
  return (count + 2) * rates.launch + effective_samples(rates, out, items) *
                                          overlapped(rates, (1.5 * count - 0.5) * rates.sample, arithmetic);
}

double unstaged_seconds(const Rates& rates, Shape out, std::int64_t items, Shape taps) {
  const double arithmetic = static_cast<double>(taps.rows + taps.columns) * (rates.gpu ? 2 : 1.3) * rates.tap;
  return 2 * rates.launch + effective_samples(rates, out, items) *
                                overlapped(rates, (rates.gpu ? 1 : 0.6) * rates.sample, arithmetic);
}

double two_passes_seconds(const Rates& rates, Shape out, std::int64_t items, Shape taps) {
  const double arithmetic = static_cast<double>(taps.rows + taps.columns) * 1.3 * rates.tap;
  return 3 * rates.launch +
         effective_samples(rates, out, items) * overlapped(rates, 2 * rates.sample, arithmetic);
}

double box_seconds(const Rates& rates, Shape out, std::int64_t items) {
  return 3 * rates.launch + effective_samples(rates, out, items) * (rates.gpu ? 2.5 : 1.2) * rates.sample;
}

double length_cost(const Rates& rates, std::int64_t length) {
  const double doublings = std::log2(static_cast<double>(length) / 256);
  const auto odd = static_cast<std::uint64_t>(length) >> std::countr_zero(static_cast<std::uint64_t>(length));
  // cuFFT has fused kernels only for powers of two.
  if (rates.gpu) return (odd == 1 ? 1 : length <= 768 ? 1.3 : 2.1) * (1 + 0.2 * std::max(0.0, doublings - 2));
  return (1 + (doublings > 0 ? 0.24 * doublings : 0.08 * doublings * doublings)) * (odd <= 5 ? 1 : 1.1);
}

double fft_seconds(const Rates& rates, FftCut down, FftCut across, std::int64_t planes, bool kernel_ready) {
  const std::int64_t tiles = down.tiles * across.tiles;
  const auto points = static_cast<double>(down.length * across.length);
  const double tile = points * rates.fft_point * (down.cost + across.cost) / 2;
  const double kernel = kernel_ready ? 0 : 0.45 * tile;
  if (rates.gpu)
    return static_cast<double>(planes) * (5 * rates.launch + static_cast<double>(tiles) * tile) + kernel +
           3 * rates.launch;
  const std::int64_t rounds = ceil_div(tiles * planes, rates.threads);
  const double one_each = static_cast<double>(rounds) * (tile * rates.threads + 2 * rates.launch);
  const double shared = static_cast<double>(tiles * planes) * (1.2 * tile + 8 * rates.launch);
  return (tiles * planes >= 2 * std::int64_t{rates.threads} || points < 65536 ? one_each : shared) + kernel +
         4 * rates.launch;
}

double survey_seconds(const Rates& rates, Shape image, std::int64_t items, std::int64_t stride) {
  const auto read = static_cast<double>(items * image.samples() * std::min<std::int64_t>(stride, 8));
  return 2 * rates.launch + read * rates.sample / 2;
}

double fused_seconds(const Rates& rates, const FusedTiling& tiling, const FusedProblem& problem) {
  const auto points = static_cast<double>(tiling.tile().samples());
  const double doublings = std::max(std::log2(points / 4096), 0.0);
  const double gaps = cost_of_gaps(rates, problem, tiling.tile().samples());
  const double tile = points * rates.fused_point * (1 + (rates.gpu ? 0.22 : 0.07) * doublings) * gaps;
  const Shape grid = tiling.grid(problem.out);
  const std::int64_t samples = problem.items * problem.out.samples();
  const auto channels = static_cast<double>(problem.out.channels);
  // The host's work is saved when the same taps come again, as they mostly do.
  const double spectrum = problem.repeated ? 0 : 0.3 * 20 * nanosecond * points;
  // The first and last tiles leave much of a GPU idle.
  const double launches = problem.items == 1 ? 1 : channels;
  if (rates.gpu)
    return spectrum + launches * (3 * rates.launch + 200 * tile) +
           channels * static_cast<double>(problem.items * grid.samples()) * tile;

  const std::int64_t at_edge =
      std::min(grid.samples(), 2 * grid.rows + (problem.signal ? 0 : 2 * grid.columns));
  const auto tiles =
      static_cast<double>(round_up(problem.items * (grid.samples() + at_edge / 3), rates.threads));
  // Reading and writing overlap with nothing, and the short rows of small tiles defeat the prefetchers.
  const double passes = samples <= 1 << 18 ? 0 : problem.signal ? 0.6 : points > 4096 ? 1.5 : 3;
  return spectrum + channels * (3 * rates.launch + tiles * tile) +
         passes * static_cast<double>(samples) * rates.sample;
}

}  // namespace halokit
