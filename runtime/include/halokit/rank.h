#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "halokit/border.h"
#include "halokit/execution.h"
#include "halokit/nan_policy.h"
#include "halokit/nd_view.h"

/// Rank filters and peaks, along one to three axes of an array.
namespace halokit::nd {

/// The samples that a rank filter looks at. Along an axis, they start size / 2 before the output's own.
struct Footprint {
  Footprint() = default;
  Footprint(std::initializer_list<std::int64_t> sides) : size(sides) {}
  Footprint(Extents sides, std::vector<bool> samples = {})
      : size(std::move(sides)), kept(std::move(samples)) {}

  Extents size;  ///< One, or one for each axis, from 1 to 2,000,001.
  /// Whether each sample of that box counts, in row-major order; at most 2^24. Without any, all count.
  std::vector<bool> kept;
};

struct RankOptions {
  Border border = Border::reflect;
  /// The value outside the image for `Border::constant`. It is converted to the image's type.
  double fill = 0;
  NanPolicy nan = NanPolicy::propagate;
};

/// Of the n samples under the footprint, the one at n / 2 once they are sorted, as
/// `scipy.ndimage.median_filter` gives it. That is exact, and for an even n the higher of the middle two. n
/// is at most 65535.
///
/// A window that holds a NaN gives NaN. With `NanPolicy::skip` only one that holds nothing else does.
void median(const ConstView& images, const Footprint& footprint, const View& out, const Axes& axes = {},
            const RankOptions& options = {}, const Execution& execution = {});

/// The first and the last of them. n has no limit, and a whole box costs the logarithm of its side.
void minimum(const ConstView& images, const Footprint& footprint, const View& out, const Axes& axes = {},
             const RankOptions& options = {}, const Execution& execution = {});
void maximum(const ConstView& images, const Footprint& footprint, const View& out, const Axes& axes = {},
             const RankOptions& options = {}, const Execution& execution = {});

struct Peak {
  std::int64_t item = 0;  ///< Of the batch, counted in row-major order.
  double x = 0;           ///< Along the last of the axes.
  double y = 0;
  double z = 0;
  double value = 0;  ///< The highest sample itself.
};

struct PeakOptions {
  std::optional<double> threshold = {};    ///< A peak's sample is above it.
  std::optional<std::int64_t> count = {};  ///< The most peaks of an item.
};

/// The samples that none exceeds within `distance` along each axis, item by item and highest first.
/// `distance` has one value, or one for each axis, of at least 1. A peak is above the sample before it along
/// each axis, and above some neighbour, so a plateau counts at its first corner and a flat image has none. Of
/// equal peaks within `distance`, the first stays. NaN is missing.
///
/// Along each axis, the position is the summit of a Gaussian through three samples, or of a parabola unless
/// they are positive. At the edge it is the sample's own. An item has fewer than 2^31 samples, and on a GPU
/// the call waits for the stream.
std::vector<Peak> find_peaks(const ConstView& images, const Extents& distance, const Axes& axes = {},
                             const PeakOptions& options = {}, const Execution& execution = {});

}  // namespace halokit::nd
