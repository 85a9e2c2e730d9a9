#pragma once

#include <span>
#include <vector>

#include "halokit/track.h"

namespace halokit {

/// Where one template puts the target.
struct Sighting {
  Point target;
  double score = 0;  ///< NaN if none of its windows could be scored.
  bool on_rim = false;
};

/// Joins the sightings of one frame, as `Tracker` describes. Its working space is kept between frames.
class Ballot {
 public:
  TrackResult count(std::span<const Sighting> sightings, const TrackerOptions& options);

 private:
  /// Leaves out the voters that are far from the rest.
  void drop_outliers();

  std::vector<const Sighting*> voters_;
  std::vector<double> distances_;
};

}  // namespace halokit
