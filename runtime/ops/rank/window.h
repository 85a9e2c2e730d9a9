#pragma once

#include <vector>

#include "core/volumes.h"
#include "generators/rank/abi.h"
#include "halokit/rank.h"

namespace halokit {

/// The samples that a rank filter looks at.
struct RankWindow {
  Voxels size{1, 1, 1};
  std::vector<Voxels> kept = {};  ///< From its first corner. Empty for the whole box.

  /// `places` has 0, 1 or 2 for each axis of the footprint, as it is x, y or z. Throws for one that cannot be
  /// used.
  static RankWindow of(const nd::Footprint& footprint, const std::vector<int>& places);

  /// The smallest window that gives the same result on images of that size. Throws if it is too large.
  [[nodiscard]] RankWindow trimmed(abi::Rank rank, Voxels image, Border border) const;

  [[nodiscard]] double count() const {
    return kept.empty() ? static_cast<double>(size.x * size.y) * static_cast<double>(size.z)
                        : static_cast<double>(kept.size());
  }
  /// Those of a whole box too.
  [[nodiscard]] std::vector<Voxels> offsets() const;
};

}  // namespace halokit
