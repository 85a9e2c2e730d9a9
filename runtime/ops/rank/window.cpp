#include "ops/rank/window.h"

#include <fmt/ranges.h>

#include "ops/filter/smoothing.h"

namespace halokit {

RankWindow RankWindow::of(const nd::Footprint& footprint, const std::vector<int>& places) {
  const auto axes = static_cast<int>(places.size());
  if (!footprint.kept.empty() && std::ssize(footprint.size) != axes)
    fail("the footprint has {} axes, but the filter works along {}", footprint.size.size(), axes);
  RankWindow window;
  for (int axis = 0; axis < axes; ++axis)
    window.size[places[axis]] = box_length(for_axis(footprint.size, "size", axis, axes));
  if (footprint.kept.empty()) return window;

  constexpr double max_samples = 1 << 24;
  if (window.count() > max_samples)
    fail("the footprint has {} samples, but the limit is {}", window.count(), max_samples);
  if (std::ssize(footprint.kept) != window.size.samples())
    fail("the footprint has {} samples, but its size is ({})", footprint.kept.size(),
         fmt::join(footprint.size, ", "));
  for (std::int64_t index = 0; index < window.size.samples(); ++index) {
    if (!footprint.kept[index]) continue;
    Voxels& offset = window.kept.emplace_back();
    for (std::int64_t rest = index, axis = axes; axis-- > 0; rest /= footprint.size[axis])
      offset[places[axis]] = rest % footprint.size[axis];
  }
  if (window.kept.empty()) fail("the footprint is empty: none of its samples is true");
  if (std::ssize(window.kept) == window.size.samples()) window.kept.clear();
  return window;
}

RankWindow RankWindow::trimmed(abi::Rank rank, Voxels image, Border border) const {
  RankWindow window = *this;
  for (int axis = 0; kept.empty() && axis < 3; ++axis) {
    // Repeating every sample alike moves no rank, and an extreme has no use for any sample twice.
    if (image[axis] == 1 && border != Border::constant) window.size[axis] = 1;
    if (rank != abi::rank_median) window.size[axis] = std::min(window.size[axis], 2 * image[axis] + 1);
  }
  if (rank == abi::rank_median && window.count() > abi::max_median_samples)
    fail("a median takes at most {} samples, not {}", abi::max_median_samples, window.count());
  return window;
}

std::vector<Voxels> RankWindow::offsets() const {
  if (!kept.empty()) return kept;
  std::vector<Voxels> all(size.samples());
  for (std::int64_t index = 0; index < size.samples(); ++index) all[index] = size.place_of(index);
  return all;
}

}  // namespace halokit
