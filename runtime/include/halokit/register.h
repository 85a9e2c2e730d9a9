#pragma once

#include <optional>
#include <vector>

#include "halokit/execution.h"
#include "halokit/nd_view.h"

namespace halokit::nd {

struct RegisterOptions {
  /// The search reaches this far along x and along y. It never reaches past half the frame, which is the
  /// default.
  std::optional<double> max_shift = {};
  double blur =
      1;  ///< The sigma of the finest detail that counts, from 0.5 to 100. More suits noisy, smooth frames.
};

/// How far the picture of a frame lies right of and below that of the reference.
struct Drift {
  double x = 0;  ///< NaN for a frame that is flat or not finite.
  double y = 0;
  /// Pearson's correlation of the two pictures' detail there: 1 for a copy, and near 0 for another scene. It
  /// is 0 for a flat frame, and NaN for one that is not finite.
  double score = 0;
};

/// The translation of each frame, in row-major order. Without a `reference`, it is the first frame. Frames
/// lie along `axes`, by default the last two, and have sides of at least 16 and fewer than 2^30 samples.
///
/// Both pictures are filtered by the difference of Gaussians of `blur` and 4 `blur`, which drops noise and
/// uneven light. The result is the peak of their correlation over the part that both show. Without noise, it
/// is within 0.01 pixel for frames of 64 a side or more. A reference that is flat or not finite is refused.
/// On a GPU the call waits for the stream.
std::vector<Drift> register_frames(const ConstView& frames,
                                   const std::optional<halokit::ConstView>& reference = {},
                                   const Axes& axes = {}, const RegisterOptions& options = {},
                                   const Execution& execution = {});

}  // namespace halokit::nd
