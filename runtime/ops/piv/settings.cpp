#include "ops/piv/settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "core/views.h"
#include "ops/match/patterns.h"

namespace halokit {
namespace {

constexpr std::int64_t min_window = 8;
constexpr std::int64_t max_window = 1024;

/// Kernels index a frame with 32 bits, and a grid has at most 65535 blocks in y.
constexpr std::int64_t max_pixels = 1 << 28;
constexpr std::int64_t max_side = 65535;

std::vector<WindowGrid> grids_of(Shape frame, const PivOptions& options) {
  check_shape(frame, "frame");
  if (frame.channels != 1) fail("the frames have {} channels, but must have one", frame.channels);
  if (frame.samples() > max_pixels || std::max(frame.rows, frame.columns) > max_side)
    fail("the frames are {}, but the limit is {} pixels and {} a side", describe(frame), max_pixels,
         max_side);
  if (options.windows.empty()) fail("there must be at least one window size");
  if (std::min(options.step.x, options.step.y) < 0 || std::max(options.step.x, options.step.y) > max_side)
    fail("the step must be from 0 to {}, not {},{}", max_side, options.step.x, options.step.y);
  std::vector<WindowGrid> grids;
  for (const Shape& window : options.windows) {
    if (window.rows > frame.rows || window.columns > frame.columns)
      fail("the {} window is larger than the {} frame", describe(window), describe(frame));
    if (std::min(window.rows, window.columns) < min_window ||
        std::max(window.rows, window.columns) > max_window || window.channels != 1)
      fail("a window's sides must be from {} to {}, not {}", min_window, max_window, describe(window));
    const Offset step = &window == &options.windows.back() ? options.step : Offset{};
    grids.emplace_back(
        frame, window,
        Offset{step.x > 0 ? step.x : window.columns / 2, step.y > 0 ? step.y : window.rows / 2});
  }
  return grids;
}

std::vector<double> offsets_of(const PivOptions& options, const Execution& execution) {
  std::vector<double> offsets;
  const auto apply = [&](const std::optional<ConstView>& image, auto offset_for) {
    if (!image) return;
    const std::vector<double> samples = fetch_samples(*image, execution);
    offsets.resize(samples.size());
    for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] += offset_for(samples[i]);
  };
  apply(options.background, [](double level) { return -level; });
  apply(options.mask, [](double use) { return use != 0 ? 0 : NAN; });
  return offsets;
}

void check_numbers(const PivOptions& options) {
  const auto check_positive = [](double value, const char* name) {
    if (!(value > 0 && std::isfinite(value))) fail("{} must be positive, not {}", name, value);
  };
  const auto check_range = [](double value, const char* name, double least, double most) {
    if (!(value >= least && value <= most))
      fail("{} must be from {} to {}, not {}", name, least, most, value);
  };
  check_positive(options.scale, "scale");
  check_positive(options.dt, "dt");
  check_positive(options.cap.value_or(1), "cap");
  check_range(options.taper.value_or(0), "taper", 0, 1);
  check_range(options.highpass.value_or(1), "highpass", 0.5, 1000);
  check_range(options.min_quality, "min_quality", 0, 1000);
  check_range(options.min_correlation, "min_correlation", 0, 1);
  check_range(options.max_residual, "max_residual", 0, HUGE_VAL);
  check_range(options.dense_sigma, "dense_sigma", 1, 100);
  if (const auto& limits = options.limits;
      limits && !((*limits)[0] <= (*limits)[1] && (*limits)[2] <= (*limits)[3]))
    fail("the limits must be the least u, the most u, the least v and the most v, but are {}",
         fmt::join(*limits, ", "));
}

/// A small window is for detail, which weights give. In a large one they would only add noise.
double usual_taper(Shape window) {
  return std::clamp(7.5 / std::sqrt(static_cast<double>(window.samples())), 0.22, 0.5);
}

}  // namespace

std::vector<WindowGrid> checked_grids(Shape frame, const PivOptions& options) {
  std::vector<WindowGrid> grids = grids_of(frame, options);
  check_numbers(options);
  for (const auto& [image, what] : {std::pair(options.background, "background"), {options.mask, "mask"}}) {
    if (!image) continue;
    check_plane(*image, what);
    if (image->shape != frame)
      fail("the {} is {}, but the frames are {}", what, describe(image->shape), describe(frame));
  }
  return grids;
}

PivSettings::PivSettings(Shape frame_shape, const PivOptions& given, const Execution& execution)
    : frame(frame_shape), options(given) {
  const std::vector<WindowGrid> grids = checked_grids(frame, options);
  offsets = offsets_of(options, execution);
  options.mask = options.background = std::nullopt;
  key = fmt::format("piv {} {}", describe(frame), options.from_first);

  // Kernels assume that every number is finite.
  const auto bounded = [](double value) { return static_cast<float>(std::clamp(value, -1e12, 1e12)); };
  const std::array<double, 4> limits =
      options.limits.value_or(std::array{-HUGE_VAL, HUGE_VAL, -HUGE_VAL, HUGE_VAL});
  for (const WindowGrid& grid : grids) {
    PassSettings& pass = passes.emplace_back(PassSettings{grid});
    pass.taper =
        static_cast<float>(options.taper.value_or(passes.size() == 1 ? 0 : usual_taper(grid.window)));
    // Before the frames are deformed well, a weak peak may still be right.
    if (passes.size() == grids.size()) {
      pass.min_quality = static_cast<float>(options.min_quality);
      pass.min_correlation = static_cast<float>(options.min_correlation);
    }
    pass.max_residual = bounded(options.max_residual);
    for (const std::size_t axis : {0, 1}) {
      const double factor = speed(static_cast<int>(axis));
      const float one = bounded(limits[2 * axis] / factor), other = bounded(limits[2 * axis + 1] / factor);
      pass.least[axis] = std::min(one, other);
      pass.most[axis] = std::max(one, other);
    }
    pass.tries_second_peak = options.second_peak;
    key += fmt::format("; {} {} {} {} {} {} {} {} {} {}", describe(grid.window), grid.step.x, grid.step.y,
                       pass.taper, pass.min_quality, pass.min_correlation, pass.max_residual, pass.least,
                       pass.most, pass.tries_second_peak);
  }
}

}  // namespace halokit
