#pragma once

#include "ops/rank/network.h"
#include "ops/rank/window.h"
#include "selection_variants.h"

namespace halokit {

/// The keys whose highest, or whose median, is that rank.
KeyCoding key_coding(DType dtype, abi::Rank rank, NanPolicy nan);

/// A rank filter for any window. Tile by tile, it turns the samples and their border into keys, and then
/// selects among those in one pass or several, while they are in the cache.
///
/// The maximum of a line of n samples takes about log(n) passes: each makes the line that the last one
/// covered several times as long. A network does the first of them for both axes of a plane.
class Selection {
 public:
  /// For jobs of about the size of `like`, with its type and channels.
  Selection(const Call& call, abi::Rank rank, const RankWindow& window, NanPolicy nan, const VolumeJob& like);

  /// The window of each output starts half its size before that output's place in a row and in a plane.
  void run(const Call& call, const VolumeJob& job) const;

  [[nodiscard]] const VariantInfo& variant() const { return variant_; }
  /// The keys that are looked at for each output.
  [[nodiscard]] double comparisons() const;

 private:
  struct Pass {
    std::vector<Voxels> offsets;
    Voxels reach;
  };
  /// The passes between two trips through memory.
  struct Stage {
    Voxels window;
    std::vector<Pass> passes = {};
  };

  void plan_box(const Call& call, Voxels box, const VolumeJob& like);
  [[nodiscard]] std::int64_t tile_samples(const Call& call, const VolumeJob& job) const;
  /// With `in_place`, a tile has the whole of each axis along which the stage works.
  [[nodiscard]] Voxels tile_for(const Call& call, Voxels window, const VolumeJob& job, bool in_place) const;
  void run_stage(const Call& call, const Stage& stage, const VolumeJob& job, bool in_place) const;
  void run_tile(const Call& call, const Stage& stage, const VolumeJob& job) const;

  KeyCoding coding_;
  bool skips_nan_;
  const variants::selection_variant& variant_;
  std::vector<Stage> stages_;
  /// The medians of a long line, or of a large box of bytes, replace the keys before the one pass.
  enum class Medians { by_kernel, by_heaps, by_histograms } medians_ = Medians::by_kernel;
  const Network* head_ = nullptr;  ///< Makes the keys of the one stage, each the highest of a small box.
};

}  // namespace halokit
