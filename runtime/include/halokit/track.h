#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "halokit/convolve.h"
#include "halokit/execution.h"
#include "halokit/rotate.h"
#include "halokit/span.h"
#include "halokit/view.h"

namespace halokit {

struct TrackerOptions {
  /// Where the target lies inside each template. Default: at ((columns - 1) / 2, (rows - 1) / 2).
  std::vector<Point> targets = {};
  /// Centres each search on the last position that was not lost. Otherwise it stays where it began.
  bool follow = false;
  double vote = 0.9;       ///< A template votes if it scores at least this share of the best score.
  double min_score = 0.5;  ///< Under this best score, the target is lost.
  /// The sigma of a Gaussian that smooths templates and frames, cut off at r = ceil(2 sigma). Nothing is
  /// assumed outside a template, so each loses r pixels on every side.
  double blur = 0;
  /// Before the first frame, compiles a kernel for these sizes into the user's cache, unless it has one. That
  /// takes about 20 s for each size of template, and needs the `halokit` command beside this program or in
  /// PATH.
  bool specialize = false;
};

enum class TrackStatus {
  ok,
  lost,   ///< The best score is under `min_score`.
  limit,  ///< The peak is on the edge of the search or at the frame's edge: the target may lie beyond.
};

constexpr std::string_view name_of(TrackStatus status) {
  return status == TrackStatus::ok ? "ok" : status == TrackStatus::lost ? "lost" : "limit";
}

struct TrackResult {
  double x = 0;  ///< Of the target. NaN if no window correlates with any template.
  double y = 0;
  double score = 0;       ///< The best of any template, as `match` gives it.
  int best_template = 0;  ///< The index of that template.
  int votes = 0;          ///< The templates that went into the position.
  TrackStatus status = TrackStatus::lost;
};

/// Follows one target through frames, with a template for each of its looks. Move-only; use it from one
/// thread at a time.
///
/// Each template is tried wherever it puts the target within `search` pixels of `center`, rounded, and lies
/// inside the frame. Its peak is refined as by `find_hits`. The position is the mean of the voters', weighted
/// by score, without those further from their medoid than both 2 pixels and 3 times the median distance.
class Tracker {
 public:
  /// The templates have one channel, and are copied. A device or a number of threads that `execution` names
  /// holds for every frame. Otherwise the first frame decides the device, as for a run of 1000 frames.
  Tracker(Span<const ConstView> templates, Point center, Offset search, const TrackerOptions& options = {},
          const Execution& execution = {});
  ~Tracker();
  Tracker(Tracker&&) noexcept;
  Tracker& operator=(Tracker&&) noexcept;
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;

  /// Every frame has one channel and the size of the first. Only the searched region is read, or sent to the
  /// GPU. Once frames of its kind have been seen, a call allocates nothing. A refused frame changes nothing.
  TrackResult update(ConstView frame, const Execution& execution = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace halokit
