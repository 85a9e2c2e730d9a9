#include "ops/piv/correlation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "displacement_variants.h"
#include "exec/convert.h"
#include "exec/scratch.h"
#include "fft/fft.h"
#include "fft_multiply_variants.h"
#include "interrogate_variants.h"
#include "ops/piv/frames.h"
#include "window_fft_variants.h"

namespace halokit {
namespace {

using abi::floats_in;

constexpr DType real = DType::float32;

/// The points of a run. On the CPU, its tiles and spectra then stay in a core's own cache.
constexpr std::int64_t cpu_run_points = 32 << 10;
constexpr std::int64_t gpu_run_points = 16 << 20;

/// `tiles` has a row for each frame. The planes take the place of the first.
void correlate_by_library(const Call& call, const fft::RealTransform& transform, const View& tiles,
                          std::int64_t count, Shape plane) {
  const fft::Layout layout = transform.layout();
  const Scratch spectra(call, {2, count * layout.spectrum_samples()}, real);
  const auto of_frame = [](const View& both, int frame) { return crop_rows(both, frame, 1).data; };
  for (const int frame : {0, 1})
    transform.forward(call, of_frame(tiles, frame), of_frame(spectra.view(), frame));

  // To the kernel that multiplies, all of a frame's spectra are one long one.
  const Buffer::Dimension lanes{layout.lanes, 1}, parts{2, layout.lanes},
      blocks{count * layout.blocks, 2 * layout.lanes};
  const auto second = [&] {
    return Buffer(of_frame(spectra.view(), 1), real, call.memory(), {lanes, parts, blocks, {1, 0}});
  };
  launch(call, call.choose(variants::fft_multiply, real), second(),
         Buffer(of_frame(spectra.view(), 0), real, call.memory(), {lanes, parts, blocks}),
         1 / static_cast<double>(plane.samples()), second());
  transform.inverse(call, of_frame(spectra.view(), 1), tiles.data);
}

std::vector<double> weights_along(std::int64_t side, double taper) {
  std::vector<double> weights(side);
  for (std::int64_t index = 0; index < side; ++index) {
    const double t = static_cast<double>(2 * index + 1 - side) / static_cast<double>(side),
                 root = 1 - taper * t * t;
    weights[index] = root * root;
  }
  return weights;
}

}  // namespace

Shape plane_shape(Shape window) { return {fft::fast_length(window.rows), fft::fast_length(window.columns)}; }

Correlation::Correlation(const Call& call, Arena& arena, const PassSettings& settings, std::int64_t pairs,
                         std::int64_t ensemble)
    : settings_(settings),
      plane_(plane_shape(settings.grid.window)),
      windows_{settings.grid.count.rows, settings.grid.count.columns, pairs},
      ensemble_(ensemble),
      is_fused_(call.find(variants::window_fft, real, {plane_.rows, plane_.columns}) != nullptr),
      worth_(static_cast<float>(ensemble)),
      facts_(arena.take({windows_.samples(), floats_in<abi::WindowFacts>})),
      energies_(arena.take({windows_.samples(), 2})),
      peaks_(arena.take({windows_.samples(), floats_in<abi::WindowPeaks>})) {
  const std::int64_t points = call.chunk_bytes(16 * (call.on_gpu() ? gpu_run_points : cpu_run_points)) / 16;
  const std::int64_t most = std::max<std::int64_t>(points / plane_.samples(), 1);
  longest_run_ = {std::clamp<std::int64_t>(most / windows_.columns, 1, windows_.rows),
                  std::min(most, windows_.columns),
                  std::clamp<std::int64_t>(most / settings.grid.count.samples(), 1, pairs)};
  for (const int axis : {0, 1}) {
    const std::vector<double> weights =
        weights_along(axis == 0 ? settings.grid.window.columns : settings.grid.window.rows, settings.taper);
    const auto product = [&](int lag) {
      return std::inner_product(weights.begin() + lag, weights.end(), weights.begin(), 0.0);
    };
    // They make the overlap exact at lags of 1 and 2, and at all lags without a taper.
    const double one = product(1) / product(0), two = product(2) / product(0),
                 bend = (2 * one - 1 - two) / (4 * two - 2 * one);
    bends_[axis] = static_cast<float>(std::max(bend, 0.0));
    slopes_[axis] = static_cast<float>(std::max(1 - one * (1 + bend), 1e-4));
    const double fourths =
        std::accumulate(weights.begin(), weights.end(), 0.0,
                        [](double sum, double weight) { return sum + weight * weight * weight * weight; });
    worth_ *= static_cast<float>(product(0) * product(0) / (fourths * static_cast<double>(weights.size())));
  }
  if (ensemble == 1) return;
  sums_ = arena.take({windows_.samples() * plane_.rows, plane_.columns});
  latest_facts_ = arena.take(facts_.shape);
  latest_energies_ = arena.take(energies_.shape);
}

std::optional<std::int64_t> Correlation::room_for_tiles() const {
  return is_fused_ ? std::optional(2 * longest_run_.samples() * plane_.samples()) : std::nullopt;
}

void Correlation::find_peaks(const Call& call, const ConstView& planes, std::int64_t first) const {
  const std::int64_t count = planes.shape.rows / plane_.rows;
  launch(call, call.choose(variants::displacement, real),
         Buffer(planes.data, real, planes.memory,
                {{plane_.columns, 1},
                 {plane_.rows, planes.strides.row},
                 {count, plane_.rows * planes.strides.row}}),
         slopes_[0], slopes_[1], bends_[0], bends_[1], Buffer(crop_rows(peaks_, first, count)));
}

void Correlation::correlate(const Call& call, const Records& deformed, const Records& original,
                            const Run& run, std::int64_t index, void* room) const {
  const WindowGrid& grid = settings_.grid;
  const std::int64_t count = run.count.samples();
  const std::int64_t first =
      (run.first.channels * windows_.rows + run.first.rows) * windows_.columns + run.first.columns;
  const auto transform =
      is_fused_ ? nullptr : fft::real_transform(call, {plane_.rows, plane_.columns, count, real});
  // One more cache line in each row keeps the samples of a column from all mapping to one cache set.
  const std::int64_t pitch =
      transform ? transform->layout().pitch : plane_.columns + (call.on_gpu() ? 0 : abi::piv_unit);
  const std::int64_t tile = plane_.rows * pitch;
  std::optional<Scratch> own;
  const View tiles =
      dense_view(room != nullptr ? room : own.emplace(call, Shape{2, count * tile}, real).data(),
                 {2, count * tile}, real, call.memory());
  const auto both_frames = [&] {
    return Buffer(tiles.data, real, call.memory(),
                  {{plane_.columns, 1}, {plane_.rows, pitch}, {count, tile}, {2, count * tile}});
  };
  const auto from_run = [&](const Records& frames) {
    const Batch planes = crop_items(frames.planes(), 2 * run.first.channels, 2 * run.count.channels);
    const Offset corner{run.first.columns * grid.step.x, run.first.rows * grid.step.y};
    return Buffer::of(crop_columns(crop_rows(planes, corner.y, planes.shape.rows - corner.y), corner.x,
                                   planes.strides.row - corner.x));
  };
  const View facts = crop_rows(index == 0 ? facts_ : latest_facts_, first, count),
             energies = crop_rows(index == 0 ? energies_ : latest_energies_, first, count);
  const std::int64_t record = facts.shape.columns, across = run.count.columns, down = run.count.rows;

  launch(call, call.choose(variants::interrogate, real), from_run(deformed), from_run(original),
         static_cast<int>(grid.window.columns), static_cast<int>(grid.window.rows),
         static_cast<int>(grid.step.x), static_cast<int>(grid.step.y), settings_.taper,
         static_cast<int>(across), static_cast<int>(down), static_cast<int>(run.count.channels),
         Buffer(facts.data, real, call.memory(),
                {{record, 1},
                 {across, record},
                 {down, across * record},
                 {run.count.channels, down * across * record}}),
         both_frames(), Buffer(energies));
  if (is_fused_) {
    launch(
        call, call.choose(variants::window_fft, real, {plane_.rows, plane_.columns}), both_frames(),
        Buffer(energies),
        Buffer(tiles.data, real, call.memory(), {{plane_.columns, 1}, {plane_.rows, pitch}, {count, tile}}));
  } else {
    correlate_by_library(call, *transform, tiles, count, plane_);
  }

  const ConstView planes{
      tiles.data, real, {count * plane_.rows, plane_.columns}, {pitch, 1, 1}, call.memory()};
  if (ensemble_ == 1) return find_peaks(call, planes, first);
  const View sums = crop_rows(sums_, first * plane_.rows, planes.shape.rows);
  if (index == 0) return convert(call, planes, sums);
  adjust_planes(call, abi::adjust_add, sums, planes, sums);
  if (index == ensemble_ - 1) find_peaks(call, sums, first);
}

void Correlation::add(const Call& call, const Records& deformed, const Records& original, std::int64_t index,
                      void* tiles) const {
  const Shape all = windows_, size = longest_run_;
  const Shape runs{ceil_div(all.rows, size.rows), ceil_div(all.columns, size.columns),
                   ceil_div(all.channels, size.channels)};
  call.parallel_for(runs.samples(), call.on_gpu() ? 1 : call.threads, [&](std::int64_t run) {
    const Shape first{run / runs.columns % runs.rows * size.rows, run % runs.columns * size.columns,
                      run / runs.columns / runs.rows * size.channels};
    const Shape count{std::min(size.rows, all.rows - first.rows),
                      std::min(size.columns, all.columns - first.columns),
                      std::min(size.channels, all.channels - first.channels)};
    correlate(call.serial(), deformed, original, {first, count}, index, is_fused_ ? tiles : nullptr);
  });
  if (index == 0) return;
  const auto as_row = [](const View& dense) {
    return dense_view(dense.data, {1, dense.shape.samples()}, real, dense.memory);
  };
  adjust_planes(call, abi::adjust_greater, as_row(facts_), as_row(latest_facts_), as_row(facts_));
  adjust_planes(call, abi::adjust_add, as_row(energies_), as_row(latest_energies_), as_row(energies_));
}

double Correlation::flops() const {
  const auto points = static_cast<double>(plane_.samples());
  return static_cast<double>(windows_.samples()) * points * (7.5 * std::log2(points) + 3);
}

}  // namespace halokit
