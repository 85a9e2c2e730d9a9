#pragma once

#include <optional>
#include <vector>

#include "halokit/execution.h"
#include "halokit/nan_policy.h"
#include "halokit/span.h"
#include "halokit/view.h"

namespace halokit {

/// Pearson's correlation of all the samples of two images of one shape, to within 1e-6:
/// sum((a - mean a) * (b - mean b)) / sqrt(sum((a - mean a)^2) * sum((b - mean b)^2)).
///
/// It is NaN if either image is flat or has a sample that is not finite. Both are on the host or both on one
/// GPU, where the call waits for the stream.
double corr2(ConstView a, ConstView b, const Execution& execution = {});

enum class MatchMethod {
  automatic,  ///< The faster of the next two, by a cost model.
  direct,     ///< The sums as they are written.
  fft,        ///< Products of spectra. With a mask, it refuses floats that are not finite.
};

struct MatchOptions {
  MatchMethod method = MatchMethod::automatic;
  /// Only the pixels where this is not zero count. It has the shape of every template.
  std::optional<ConstView> mask = {};
  /// With `skip`, a pixel counts only where neither the template nor the image is NaN. A window that keeps
  /// under a quarter of the template's pixels scores NaN, since a few would match anything.
  NanPolicy nan = NanPolicy::propagate;
  /// In place of `mask`: one or none for each template.
  std::vector<std::optional<ConstView>> masks = {};
};

/// The shape of a map of `match`: one score for each place where the template lies wholly inside the image.
Shape match_shape(Shape image, Shape pattern);

/// maps[t][y, x] = `corr2` of templates[t] and the window of the image whose top-left pixel is (x, y), to
/// within 1e-4. That holds at any scale: sums are redone in float64 wherever float32 could miss it, and
/// rescaled where their squares would overflow or underflow.
///
/// All have one channel. The maps are float32 or float64, lie in the image's memory and do not overlap it.
/// Templates may differ in size and lie anywhere; one that is flat or not finite is an error. On a GPU the
/// call waits for the stream.
///
/// A flat window scores 0. In a float image, so may one whose standard deviation is under 1e-5 of the image's
/// range. A NaN or infinity gives NaN for the windows that hold it, and for no others.
void match(ConstView image, Span<const ConstView> templates, Span<const View> maps,
           const MatchOptions& options = {}, const Execution& execution = {});

/// The same for one template.
void match(ConstView image, ConstView pattern, View map, const MatchOptions& options = {},
           const Execution& execution = {});

struct Hit {
  double x = 0;  ///< Of the template's top-left pixel: the summit of a smooth fit to the 9x9 scores.
  double y = 0;
  double score = 0;  ///< The map's own value at the peak.
};

/// Up to `count` peaks of a map that `match` made with a template of shape `pattern`, best first. No hit lies
/// within half the template, in both x and y, of a better one. Flat and NaN windows are never hits.
std::vector<Hit> find_hits(ConstView map, Shape pattern, int count = 1, const Execution& execution = {});

struct LocateOptions {
  /// The range of angles in degrees, from -720 to 720. A range of 360 or more is the whole circle.
  double first_angle = 0;
  double last_angle = 360;
  int hits = 1;                        ///< The most that are returned, up to 10,000.
  std::optional<ConstView> mask = {};  ///< As in `MatchOptions`.
};

struct Placement {
  double x = 0;  ///< Of the template's middle, ((columns - 1) / 2, (rows - 1) / 2).
  double y = 0;
  double angle = 0;  ///< By which `rotate` turns the template into what the image shows. It is in the range.
  double score = 0;  ///< `corr2` of the template and the image under it, by cubic interpolation.
};

/// The best places of a template at any angle, best first. No two lie within half the template's shorter
/// side, and none scores 0 or less. Both have one channel, and the template's sides are at least 4.
///
/// The search goes from coarse to fine, so it can miss a part whose only mark is a few pixels. A clean copy
/// of a textured part, 30 pixels or more across, is found to within 0.1 pixel and 0.3 degrees. On a GPU the
/// call waits for the stream.
std::vector<Placement> locate(ConstView image, ConstView pattern, const LocateOptions& options = {},
                              const Execution& execution = {});

}  // namespace halokit
