#pragma once

#include <cstdlib>
#include <unordered_map>

#include "core/volumes.h"

namespace halokit {

/// The places of some peaks, by boxes that are so small that each has at most one.
class TakenPlaces {
 public:
  /// For an image, its z is 0.
  explicit TakenPlaces(Voxels distance) : distance_(distance) {}

  /// Takes the place, unless an earlier one lies within the distance along every axis.
  bool take(Voxels place) {
    const Voxels box{place.x / (distance_.x + 1), place.y / (distance_.y + 1), place.z / (distance_.z + 1)};
    const Voxels around{3, 3, distance_.z > 0 ? 3 : 1};
    for (std::int64_t step = 0; step < around.samples() && !taken_.empty(); ++step) {
      const auto found = taken_.find(box + around.centred_start() + around.place_of(step));
      const auto is_near = [&](int axis) {
        return std::abs(found->second[axis] - place[axis]) <= distance_[axis];
      };
      if (found != taken_.end() && is_near(0) && is_near(1) && is_near(2)) return false;
    }
    taken_.emplace(box, place);
    return true;
  }

 private:
  struct Hash {
    std::size_t operator()(Voxels box) const {
      constexpr std::size_t prime = 1'000'003;
      return (static_cast<std::size_t>(box.z) * prime + static_cast<std::size_t>(box.y)) * prime +
             static_cast<std::size_t>(box.x);
    }
  };

  Voxels distance_;
  std::unordered_map<Voxels, Voxels, Hash> taken_;
};

}  // namespace halokit
