#pragma once

#include <array>
#include <optional>
#include <tuple>

#include "exec/kernel.h"
#include "exec/launch.h"
#include "halokit/border.h"

namespace halokit {

/// A step: u = weights correlated with u + source_scale * source.
struct Recurrence {
  std::array<double, 9> weights{};
  Border border = Border::constant;
  double source_scale = 0;
  std::optional<std::array<double, 27>> in_volume = {};  ///< For volumes, in place of `weights`.

  /// Whether a volume's weights are the same when it is reflected along any axis.
  [[nodiscard]] bool is_symmetric() const {
    for (int tap = 0; tap < 27; ++tap) {
      for (const int step : {1, 3, 9}) {
        if (tap / step % 3 == 0 && in_volume->at(tap) != in_volume->at(tap + 2 * step)) return false;
      }
    }
    return true;
  }

  /// The fewest taps that a variant must have for these weights.
  [[nodiscard]] int taps() const {
    if (in_volume) {
      const auto is_unused = [&](int tap) { return in_volume->at(tap) == 0; };
      return is_symmetric() && std::ranges::all_of(std::array{0, 1, 3, 9}, is_unused) ? 7 : 27;
    }
    const double side = weights[1];
    if (weights != std::array{0.0, side, 0.0, side, weights[4], side, 0.0, side, 0.0}) return 9;
    return weights[4] == 0 ? 4 : 5;
  }
};

/// Weights for the six neighbours in a volume and for the centre.
constexpr std::array<double, 27> cross_weights(double neighbour, double centre) {
  std::array<double, 27> weights{};
  for (const int step : {1, 3, 9}) weights.at(13 - step) = weights.at(13 + step) = neighbour;
  weights[13] = centre;
  return weights;
}

/// The most planes that one launch should take: enough to fill the device, and few enough to stay in its
/// cache from pass to pass.
inline std::int64_t planes_per_launch(const Call& call, std::initializer_list<ConstBatch> operands) {
  const ConstBatch& first = *operands.begin();
  const std::int64_t samples = call.on_gpu() ? 4 << 20 : std::int64_t{call.threads} << 16;
  std::int64_t planes = std::min({first.items, samples / first.shape.samples(), max_grid_blocks});
  for (const ConstBatch& operand : operands) {
    while (planes > 1 && !is_indexable(crop_items(operand, 0, planes), call.overrides->max_span)) planes /= 2;
  }
  return std::max<std::int64_t>(planes, 1);
}

/// Launches a kernel that applies a recurrence to some planes.
template <class Entry>
void launch_on_planes(const Call& call, const Entry& variant, const Recurrence& recurrence,
                      const ConstBatch& image, const ConstBatch& source, std::int64_t tile_rows,
                      Buffer&& out) {
  std::apply(
      [&](auto... weights) {
        launch(call, variant, Buffer::of(image), Buffer::of(source), recurrence.source_scale,
               static_cast<int>(recurrence.border), weights..., static_cast<int>(tile_rows), out);
      },
      recurrence.weights);
}

}  // namespace halokit
