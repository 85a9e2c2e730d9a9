#pragma once

#include <array>
#include <vector>

#include "exec/call.h"
#include "ops/match/patterns.h"
#include "ops/warp/transforms.h"

namespace halokit {

/// Where a template lies in an image.
struct Pose {
  Point middle;
  double angle = 0;  ///< In radians, anticlockwise as displayed.
  double score = 0;
};

/// From a pixel of a template of that shape to its place in the image.
Matrix to_image(const Pose& pose, Shape pattern);

/// The angles that a search may take, in radians.
struct AngleRange {
  double first, last;

  [[nodiscard]] bool is_circle() const;
  /// Evenly spaced, and at most `step` apart.
  [[nodiscard]] std::vector<double> spaced(double step) const;
  /// The nearest one, or in a whole circle the same direction.
  [[nodiscard]] double limited(double angle) const;
};

/// Scores and improves poses of one template in one image. The device samples the image under each pose, and
/// the host compares those few pixels with the template.
class PoseFitter {
 public:
  /// The image is a float in the memory of the call. The template is NaN where it does not count.
  PoseFitter(const Call& call, const ConstView& image, Samples pattern);

  [[nodiscard]] const ConstView& image() const { return image_; }
  [[nodiscard]] const Samples& pattern() const { return pattern_; }
  /// The distance of the farthest pixel that counts from the middle.
  [[nodiscard]] double radius() const { return radius_; }

  /// Pearson's correlation under linear interpolation. It is 0 for a window that is flat or not finite.
  void score(std::vector<Pose>& poses) const;

  /// Moves each to the nearest summit of the score under cubic interpolation, by the method of Gauss and
  /// Newton.
  void refine(std::vector<Pose>& poses, const AngleRange& angles) const;

 private:
  /// The image near a pose is fitted by a sum of these: the template, a constant, and the template's change
  /// with x, with y and with the angle.
  enum Term { term_pattern, term_constant, term_x, term_y, term_angle, term_count };
  using Terms = std::array<double, term_count>;

  /// The products of the image under a pose with each term.
  struct Projection {
    Terms products;
    double score;
  };

  [[nodiscard]] std::vector<Projection> project(const std::vector<Pose>& poses,
                                                Interpolation interpolation) const;
  [[nodiscard]] Pose stepped(const Pose& pose, const Terms& products, double share) const;

  Call call_;
  ConstView image_;
  Samples pattern_;
  std::vector<std::int64_t> places_;  ///< Of the pixels that count.
  std::vector<Terms> terms_;          ///< For each of those.
  std::array<Terms, term_count> gram_{};
  double radius_ = 1;
};

}  // namespace halokit
