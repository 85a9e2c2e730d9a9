#include "ops/rank/running_median.h"

#include <limits>

#include "core/dtypes.h"

namespace halokit {
namespace {

/// The keys of a window in two heaps: the lower half with its highest on top, and the upper half with its
/// lowest.
template <class Key>
class TwoHalves {
 public:
  explicit TwoHalves(std::int64_t length) : places_(length) {
    for (std::vector<Entry>& heap : heaps_) heap.reserve(length);
  }

  void clear() {
    for (std::vector<Entry>& heap : heaps_) heap.clear();
  }

  /// `slot` is below the length, and free.
  void insert(std::int32_t slot, Key key) {
    push(!heaps_[upper].empty() && key < median() ? lower : upper, key, slot);
    balance();
  }

  void erase(std::int32_t slot) {
    pop(places_[slot].half, places_[slot].index);
    balance();
  }

  /// As `erase` and `insert`, with no change of the halves' sizes.
  void replace(std::int32_t slot, Key key) {
    const Place place = places_[slot];
    settle(place.half, place.index, {turned(place.half, key), slot});
    if (heaps_[lower].empty() || turned(lower, heaps_[lower][0].key) <= median()) return;
    const Entry low = heaps_[lower][0], high = heaps_[upper][0];
    settle(lower, 0, {turned(lower, high.key), high.slot});
    settle(upper, 0, {turned(lower, low.key), low.slot});
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(heaps_[lower]) + std::ssize(heaps_[upper]); }
  [[nodiscard]] Key median() const { return heaps_[upper][0].key; }

 private:
  static constexpr int upper = 0, lower = 1;
  struct Entry {
    Key key;  ///< Turned, so that the lowest is on top in both heaps.
    std::int32_t slot;
  };
  struct Place {
    int half;
    std::int32_t index;
  };

  static Key turned(int half, Key key) { return static_cast<Key>(key ^ -half); }

  /// Puts an entry where it belongs, from the hole at `index` on.
  void settle(int half, std::int32_t index, Entry entry) {
    std::vector<Entry>& heap = heaps_.at(half);
    const auto size = static_cast<std::int32_t>(heap.size());
    const auto put = [&](const Entry& moved, std::int32_t next) {
      places_[moved.slot] = {half, index};
      heap[std::exchange(index, next)] = moved;
    };
    while (index > 0 && entry.key < heap[(index - 1) / 2].key) put(heap[(index - 1) / 2], (index - 1) / 2);
    for (std::int32_t child = 2 * index + 1; child < size; child = 2 * index + 1) {
      child += static_cast<int>(heap[std::min(child + 1, size - 1)].key < heap[child].key);
      if (entry.key <= heap[child].key) break;
      put(heap[child], child);
    }
    put(entry, index);
  }

  void push(int half, Key key, std::int32_t slot) {
    heaps_.at(half).emplace_back();
    settle(half, static_cast<std::int32_t>(heaps_.at(half).size()) - 1, {turned(half, key), slot});
  }

  void pop(int half, std::int32_t index) {
    const Entry last = heaps_.at(half).back();
    heaps_.at(half).pop_back();
    if (index < std::ssize(heaps_.at(half))) settle(half, index, last);
  }

  /// After one key has come or gone.
  void balance() {
    if (std::ssize(heaps_[lower]) == size() / 2) return;
    const int fuller = std::ssize(heaps_[lower]) > size() / 2 ? lower : upper;
    const Entry top = heaps_.at(fuller)[0];
    pop(fuller, 0);
    push(1 - fuller, turned(fuller, top.key), top.slot);
  }

  std::array<std::vector<Entry>, 2> heaps_;
  std::vector<Place> places_;  ///< Of each slot.
};

template <class Key>
void run_lines(const Batch& keys, int axis, std::int64_t length, std::int64_t channels, NanPolicy nan) {
  constexpr Key nan_key = std::numeric_limits<Key>::max();
  const auto is_number = [has_nan = is_float(keys.dtype)](Key key) { return !has_nan || key != nan_key; };
  const std::int64_t step = Voxels{channels, keys.strides.column, keys.strides.row}[axis];
  Voxels lines = voxels_of(keys.shape);
  const std::int64_t outputs =
      std::exchange(lines[axis], axis == 0 ? channels : 1) / (axis == 0 ? channels : 1);
  TwoHalves<Key> window(length);
  for (std::int64_t line = 0; line < lines.samples() * keys.items; ++line) {
    const std::int64_t first = line % lines.x + line / lines.x % lines.y * keys.strides.column +
                               line / lines.x / lines.y % lines.z * keys.strides.row +
                               line / lines.samples() * keys.item_stride;
    Key* const samples = static_cast<Key*>(keys.data) + first;
    window.clear();
    bool leaves = false;
    for (std::int32_t at = 0, slot = 0; at < outputs + length - 1;
         ++at, slot = slot + 1 == length ? 0 : slot + 1) {
      const Key key = samples[at * step];
      if (leaves && is_number(key)) {
        window.replace(slot, key);
      } else if (leaves) {
        window.erase(slot);
      } else if (is_number(key)) {
        window.insert(slot, key);
      }
      const std::int64_t start = at + 1 - length;
      if (start < 0) continue;
      leaves = is_number(samples[start * step]);
      samples[start * step] =
          window.size() >= (nan == NanPolicy::skip ? 1 : length) ? window.median() : nan_key;
    }
  }
}

}  // namespace

void running_medians(const Batch& keys, int axis, std::int64_t length, std::int64_t channels, NanPolicy nan) {
  switch (size_of(keys.dtype)) {
    case 1: return run_lines<std::int8_t>(keys, axis, length, channels, nan);
    case 2: return run_lines<std::int16_t>(keys, axis, length, channels, nan);
    case 4: return run_lines<std::int32_t>(keys, axis, length, channels, nan);
    default: return run_lines<std::int64_t>(keys, axis, length, channels, nan);
  }
}

}  // namespace halokit
