#include "ops/rank/histogram_median.h"

#include <vector>

namespace halokit {
namespace {

using Count = std::uint16_t;

constexpr int bins = 16;
/// The outputs across a strip, whose histograms then stay in the cache.
constexpr std::int64_t strip_width = 256;

/// For each bin, the keys that lie in it or below it. Its loops compile to a few vector instructions.
struct alignas(32) Histogram {
  std::array<Count, bins> counts{};

  void add(const Histogram& more) {
    for (int bin = 0; bin < bins; ++bin) counts[bin] += more.counts[bin];
  }
  void remove(const Histogram& less) {
    for (int bin = 0; bin < bins; ++bin) counts[bin] -= less.counts[bin];
  }
  /// The bin of the key that has `rank` others before it.
  [[nodiscard]] int bin_of(Count rank) const {
    Count lower = 0;
    for (const Count count : counts) lower += count <= rank ? 1 : 0;
    return static_cast<int>(lower);
  }
};

/// A histogram for each column under some windows that lie side by side. A key's upper four bits are its
/// coarse bin, and each of those has fine bins for the lower four.
class ColumnHistograms {
 public:
  ColumnHistograms(std::int64_t outputs, Voxels window, std::int64_t step)
      : outputs_(outputs),
        width_(window.x),
        step_(step),
        rank_(static_cast<Count>(window.samples() / 2)),
        coarse_(outputs + width_ - 1),
        fine_(bins * coarse_.size()) {
    for (int bin = 0; bin < bins; ++bin) std::ranges::fill(std::span(one_key_[bin].counts).subspan(bin), 1);
  }

  template <bool Enters>
  void count_row(const std::int8_t* keys) {
    for (std::size_t x = 0; x < coarse_.size(); ++x) {
      const int level = keys[x * step_] - lowest_key;
      const auto count = [&](Histogram& histogram, int bin) {
        const Histogram one = one_key_[bin];
        return Enters ? histogram.add(one) : histogram.remove(one);
      };
      count(coarse_[x], level / bins);
      count(fine_[level / bins * coarse_.size() + x], level % bins);
    }
  }

  void find_medians(std::int8_t* medians) const {
    Histogram coarse;
    for (std::int64_t x = 0; x + 1 < width_; ++x) coarse.add(coarse_[x]);
    // Fine bins are brought up to date only where the median lies.
    std::array<Histogram, bins> fine;
    std::array<std::int64_t, bins> fine_at{};
    fine_at.fill(-width_);
    for (std::int64_t x = 0; x < outputs_; ++x) {
      coarse.add(coarse_[x + width_ - 1]);
      const int bin = coarse.bin_of(rank_);
      fine[bin] = moved(fine[bin], bin, std::exchange(fine_at[bin], x), x);
      const Count lower = bin > 0 ? coarse.counts[bin - 1] : 0;
      medians[x] = static_cast<std::int8_t>(lowest_key + bin * bins + fine[bin].bin_of(rank_ - lower));
      coarse.remove(coarse_[x]);
    }
  }

 private:
  static constexpr int lowest_key = -128;

  /// The fine bins of the window at `to`, given those of the one at `from`.
  [[nodiscard]] Histogram moved(Histogram window, int bin, std::int64_t from, std::int64_t to) const {
    const Histogram* const columns = &fine_[bin * coarse_.size()];
    if (2 * (to - from) >= width_) {
      window = {};
      for (std::int64_t x = to; x < to + width_; ++x) window.add(columns[x]);
      return window;
    }
    for (std::int64_t x = from; x < to; ++x) {
      window.add(columns[x + width_]);
      window.remove(columns[x]);
    }
    return window;
  }

  std::int64_t outputs_, width_, step_;
  Count rank_;
  std::vector<Histogram> coarse_, fine_;
  std::array<Histogram, bins> one_key_;
};

/// For one channel of a plane, whose keys lie `strides` apart.
void filter_plane(std::int8_t* keys, Shape shape, Strides strides, Voxels window) {
  const std::int64_t strips = ceil_div(shape.columns, std::max(strip_width, 4 * window.x));
  std::vector<std::int8_t> medians(ceil_div(shape.columns, strips));
  for (std::int64_t left = 0; left < shape.columns; left += std::ssize(medians)) {
    const std::int64_t outputs = std::min(std::ssize(medians), shape.columns - left);
    const auto row = [&](std::int64_t y) { return keys + y * strides.row + left * strides.column; };
    ColumnHistograms columns(outputs, window, strides.column);
    for (std::int64_t y = 0; y + 1 < window.y; ++y) columns.count_row<true>(row(y));
    for (std::int64_t y = 0; y < shape.rows; ++y) {
      columns.count_row<true>(row(y + window.y - 1));
      columns.find_medians(medians.data());
      columns.count_row<false>(row(y));
      for (std::int64_t x = 0; x < outputs; ++x) row(y)[x * strides.column] = medians[x];
    }
  }
}

}  // namespace

void histogram_medians(const Batch& keys, Voxels window, std::int64_t channels) {
  const Voxels size = voxels_of(keys.shape);
  for (std::int64_t plane = 0; plane < keys.items * size.z; ++plane) {
    std::int8_t* const first = static_cast<std::int8_t*>(keys.data) + plane / size.z * keys.item_stride +
                               plane % size.z * keys.strides.row;
    for (std::int64_t channel = 0; channel < channels; ++channel)
      filter_plane(first + channel, {size.y, size.x / channels}, {keys.strides.column, channels, 1}, window);
  }
}

}  // namespace halokit
