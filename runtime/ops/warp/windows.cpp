#include "ops/warp/windows.h"

#include <cmath>
#include <numeric>

#include "core/lru_cache.h"
#include "exec/chunks.h"
#include "exec/convert.h"

namespace halokit {
namespace {

constexpr std::int64_t max_kept_samples = 1 << 15;

LruCache<const AxisWindows>& kept_windows() {
  return process_wide([] { return LruCache<const AxisWindows>(16); });
}

}  // namespace

std::shared_ptr<const AxisWindows> AxisWindows::of(const ResizedAxis& axis) {
  const auto make = [&] { return std::make_shared<const AxisWindows>(axis); };
  if (std::max(axis.inputs, axis.outputs) * axis.channels > max_kept_samples) return make();
  return kept_windows().find_or_add([&](const AxisWindows& other) { return other.axis_ == axis; }, make);
}

void AxisWindows::forget() { kept_windows().clear(); }

AxisWindows::AxisWindows(const ResizedAxis& axis) : scale(scale_of(axis.inputs, axis.outputs)), axis_(axis) {
  const auto& [inputs, outputs, channels, how, gpu] = axis;
  const Interpolant& interpolant = how.interpolant(scale);
  const double stretch = how.stretch(scale), reach = how.reach(scale);
  const std::int64_t longest = std::llround(std::ceil(2 * reach));
  taps = std::min(longest, inputs);
  std::vector<double> weights(outputs * channels * taps);
  for (std::int64_t output = 0; output < outputs; ++output) {
    const double position = (static_cast<double>(output) + 0.5) * scale - 0.5;
    const std::int64_t lowest = std::llround(std::floor(position - reach)) + 1;
    const auto first = std::clamp<std::int64_t>(lowest, 0, inputs - taps);
    const std::span own(&weights[output * channels * taps], taps);
    for (std::int64_t index = lowest; index < lowest + longest; ++index) {
      const std::int64_t inside = fold_index(index, inputs, Border::reflect);
      if (inside == index || is_spline(how.interpolation))
        own[inside - first] +=
            interpolant.weight_at((static_cast<double>(index) - position) / stretch, how.sums);
    }
    const double sum = std::reduce(own.begin(), own.end());
    for (double& weight : own) weight /= sum;
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      if (channel > 0) std::ranges::copy(own, own.data() + channel * taps);
      const auto near = static_cast<int>(static_cast<double>(first_.size()) * scale);
      first_.push_back(static_cast<std::int32_t>(first * channels + channel));
      least = std::min(least, first_.back() - near);
      most = std::max(most, first_.back() - near + static_cast<int>((taps - 1) * channels));
    }
  }
  weights_ = Array({outputs * channels, taps}, how.sums);
  convert(Call::on_cpu({.threads = 1}), view(weights.data(), weights_.shape()), weights_.view());
}

}  // namespace halokit
