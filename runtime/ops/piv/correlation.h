#pragma once

#include "ops/piv/records.h"
#include "ops/piv/settings.h"

namespace halokit {

/// The size of the transforms for a window.
Shape plane_shape(Shape window);

/// Correlates the windows of one grid: in some pairs of frames, or summed over the pairs of an ensemble.
class Correlation {
 public:
  /// With an `ensemble` of more than 1, `pairs` is 1.
  Correlation(const Call& call, Arena& arena, const PassSettings& settings, std::int64_t pairs,
              std::int64_t ensemble);

  /// The floats that `add` borrows on a GPU, unless it takes a library's transforms, which a graph cannot
  /// replay.
  [[nodiscard]] std::optional<std::int64_t> room_for_tiles() const;

  /// Once for each `index` of an ensemble, in order. `tiles` has that room, or is null.
  void add(const Call& call, const Records& deformed, const Records& original, std::int64_t index,
           void* tiles) const;

  /// Of one `add`.
  [[nodiscard]] double flops() const;
  /// How many independent pixels of full weight one of a window's stands for.
  [[nodiscard]] float worth() const { return worth_; }

  // Each has a row for each window.
  [[nodiscard]] const View& facts() const { return facts_; }  ///< The most of any pair of an ensemble.
  [[nodiscard]] const View& energies() const { return energies_; }
  [[nodiscard]] const View& peaks() const { return peaks_; }

 private:
  /// Windows that follow each other: those of whole pairs, whole rows of them, or a part of a row. Channels
  /// count pairs.
  struct Run {
    Shape first, count;
  };

  void correlate(const Call& call, const Records& deformed, const Records& original, const Run& run,
                 std::int64_t index, void* room) const;
  void find_peaks(const Call& call, const ConstView& planes, std::int64_t first) const;

  const PassSettings& settings_;
  Shape plane_;
  Shape windows_, longest_run_;
  std::int64_t ensemble_;
  bool is_fused_;
  std::array<float, 2> slopes_{},
      bends_{};  ///< Of the windows' overlap along x and y, as the kernel takes it.
  float worth_;
  View facts_, energies_, peaks_;
  View sums_, latest_facts_, latest_energies_;  ///< Of an ensemble.
};

}  // namespace halokit
