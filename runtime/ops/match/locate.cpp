// A sweep over all angles at the top of a pyramid finds the likely places. Each is then followed down it,
// with a few angles at first, since a coarse template may look alike at several.

#include <cmath>
#include <deque>
#include <numbers>

#include "core/dtypes.h"
#include "exec/executor.h"
#include "halokit/match.h"
#include "ops/match/sweep.h"
#include "ops/warp/maps.h"
#include "ops/warp/methods.h"

namespace halokit {
namespace {

constexpr double degree = std::numbers::pi / 180;
constexpr int max_hits = 10'000;

/// A level's template has at least this side, and so many pixels that count.
constexpr std::int64_t min_level_side = 12;
constexpr double min_level_pixels = 100;
/// Of the template's contrast, what a level must keep.
constexpr double min_level_contrast = 0.1;
/// From one angle to the next, the template's farthest pixel moves this far.
constexpr double pixels_between_angles = 1.5;
constexpr std::size_t angles_of_place = 4;
/// A pose is dropped once it scores this far under the best of its place, or under the last of the hits.
constexpr double lag_in_place = 0.1, lag_behind_hits = 0.25;

void halve(const Call& call, const ConstView& image, const View& half) {
  const Job job{crop_columns(crop_rows(image, 0, 2 * half.shape.rows), 0, 2 * half.shape.columns), half};
  execute(call, *resize_kernel(call, 2, Interpolation::linear, true, job), job);
}

/// The pixels of a template that count, and their standard deviation.
std::pair<double, double> count_and_contrast(const Samples& pattern) {
  double count = 0, sum = 0, squares = 0;
  for (const double value : pattern.values) {
    if (std::isnan(value)) continue;
    count += 1;
    sum += value;
    squares += value * value;
  }
  return {count, std::sqrt(squares / count - sum * sum / count / count)};
}

/// The image and the template at each scale, the finest first.
class Pyramid {
 public:
  Pyramid(const Call& call, const ConstView& image, Samples pattern) {
    const double contrast = count_and_contrast(pattern).second;
    levels_.emplace_back(call, image, std::move(pattern));
    while (true) {
      const PoseFitter& last = levels_.back();
      const auto half_of = [](Shape shape) { return Shape{shape.rows / 2, shape.columns / 2}; };
      const Shape shape = half_of(last.pattern().shape), of_image = half_of(last.image().shape);
      if (std::min({shape.rows, shape.columns, of_image.rows, of_image.columns}) < min_level_side) return;
      // NaN spreads, so a pixel counts only if all that it is made of do.
      Samples half{shape, std::vector<double>(shape.samples())};
      halve(call.on_host(), last.pattern().view(), view(half.values.data(), shape));
      const auto [count, own_contrast] = count_and_contrast(half);
      if (count < min_level_pixels || !(own_contrast > min_level_contrast * contrast)) return;
      const View& smaller = images_.emplace_back(call, of_image, image.dtype).view();
      halve(call, last.image(), smaller);
      levels_.emplace_back(call, smaller, std::move(half));
    }
  }

  [[nodiscard]] int top() const { return static_cast<int>(levels_.size()) - 1; }
  const PoseFitter& operator[](int level) const { return levels_[level]; }

  /// The same pose, one level finer. An odd side lost its last pixel, which moved the template's middle.
  [[nodiscard]] Pose lowered(const Pose& pose, int to) const {
    const Shape shape = levels_[to].pattern().shape;
    const Point odd{static_cast<double>(shape.columns % 2) / 2, static_cast<double>(shape.rows % 2) / 2};
    const double cosine = std::cos(pose.angle), sine = std::sin(pose.angle);
    return {{2 * pose.middle.x + 0.5 + cosine * odd.x + sine * odd.y,
             2 * pose.middle.y + 0.5 - sine * odd.x + cosine * odd.y},
            pose.angle,
            pose.score};
  }

 private:
  std::deque<Scratch> images_;
  std::deque<PoseFitter> levels_;
};

/// The poses that one place of the image may have, the best first.
using Contenders = std::vector<Pose>;

bool scores_higher(const Pose& a, const Pose& b) { return a.score > b.score; }

std::vector<double> angles_for(const PoseFitter& level, const AngleRange& range) {
  return range.spaced(pixels_between_angles / level.radius());
}

/// Gives each place the angles at which its score peaks.
std::vector<Contenders> try_all_angles(const PoseFitter& level, const std::vector<Pose>& places,
                                       const AngleRange& range) {
  const std::vector<double> angles = angles_for(level, range);
  const std::int64_t count = std::ssize(angles);
  std::vector<Pose> poses;
  for (const Pose& place : places) {
    for (const double angle : angles) poses.push_back({place.middle, angle});
  }
  level.score(poses);
  std::vector<Contenders> all;
  for (auto own = poses.begin(); own != poses.end(); own += count) {
    const auto score_of = [&](std::int64_t index) {
      return own[range.is_circle() ? (index + count) % count : std::clamp<std::int64_t>(index, 0, count - 1)]
          .score;
    };
    Contenders& peaks = all.emplace_back();
    for (std::int64_t index = 0; index < count; ++index) {
      if (score_of(index) >= std::max(score_of(index - 1), score_of(index + 1))) peaks.push_back(own[index]);
    }
    std::ranges::stable_sort(peaks, scores_higher);
    peaks.resize(std::min(peaks.size(), angles_of_place));
  }
  return all;
}

/// Refines every pose, and drops those that have fallen behind. The best place comes first.
void refine_places(const PoseFitter& level, const AngleRange& range, int hits,
                   std::vector<Contenders>& places) {
  std::vector<Pose> poses;
  for (const Contenders& place : places) poses.insert(poses.end(), place.begin(), place.end());
  level.refine(poses, range);
  for (auto next = poses.begin(); Contenders & place : places) {
    for (Pose& pose : place) pose = *next++;
    std::ranges::stable_sort(place, scores_higher);
    std::erase_if(
        place, [least = place.front().score - lag_in_place](const Pose& pose) { return pose.score < least; });
  }
  std::ranges::stable_sort(places, scores_higher, [](const Contenders& place) { return place.front(); });

  const double apart =
      static_cast<double>(std::min(level.pattern().shape.rows, level.pattern().shape.columns)) / 2;
  std::vector<Contenders> kept;
  for (Contenders& place : places) {
    const Pose& best = place.front();
    if (std::ssize(kept) >= hits && best.score < kept[hits - 1].front().score - lag_behind_hits) break;
    const auto is_near = [&](const Contenders& other) {
      return std::hypot(other.front().middle.x - best.middle.x, other.front().middle.y - best.middle.y) <
             apart;
    };
    if (best.score > 0 && std::ranges::none_of(kept, is_near)) kept.push_back(std::move(place));
  }
  places = std::move(kept);
}

std::vector<Placement> search(const Call& call, const ConstView& image, const Samples& pattern,
                              const LocateOptions& options) {
  const StagedInput floats(call, image, {sum_type(image.dtype), Layout::adjacent});
  const Pyramid pyramid(call, floats.view(), pattern);
  const AngleRange range{options.first_angle * degree, options.last_angle * degree};
  const PoseFitter& top = pyramid[pyramid.top()];
  std::vector<Pose> likely = sweep_angles(call, top, angles_for(top, range), 2 * options.hits + 6);

  const int start = std::max(pyramid.top() - 1, 0);
  for (Pose& pose : likely) pose = start < pyramid.top() ? pyramid.lowered(pose, start) : pose;
  std::vector<Contenders> places = try_all_angles(pyramid[start], likely, range);
  refine_places(pyramid[start], range, options.hits, places);
  for (int level = start - 1; level >= 0; --level) {
    for (Contenders& place : places) {
      for (Pose& pose : place) pose = pyramid.lowered(pose, level);
    }
    refine_places(pyramid[level], range, options.hits, places);
  }

  places.resize(std::min<std::size_t>(places.size(), options.hits));
  std::vector<Placement> found;
  for (const Contenders& place : places) {
    const Pose& pose = place.front();
    found.push_back({pose.middle.x, pose.middle.y, range.limited(pose.angle) / degree, pose.score});
  }
  return found;
}

/// With a range of about 1 around 0, and NaN outside the mask. Throws as `match` does for its template.
Samples masked_pattern(const ConstView& given, const LocateOptions& options, const Execution& execution) {
  Samples pattern = fetch_plane(given, "template", execution);
  const std::optional<Samples> mask =
      options.mask ? std::optional(fetch_plane(*options.mask, "mask", execution)) : std::nullopt;
  const PatternGroup group = group_templates({pattern}, {mask ? &*mask : nullptr}, false).front();
  const double gain = std::sqrt(group.used_pixels());
  for (std::size_t index = 0; index < pattern.values.size(); ++index)
    pattern.values[index] =
        mask && group.mask[index] == 0 ? NAN : gain * group.members.front().weights[index];
  return pattern;
}

}  // namespace

std::vector<Placement> locate(ConstView image, ConstView pattern, const LocateOptions& options,
                              const Execution& execution) {
  return as_operation("locate", [&] {
    check_plane(image, "image");
    check_sample_count(image.shape, "image");
    if (!(std::abs(options.first_angle) <= 720 && std::abs(options.last_angle) <= 720 &&
          options.first_angle <= options.last_angle))
      fail("the angles must rise, and lie from -720 to 720, not {},{}", options.first_angle,
           options.last_angle);
    if (options.hits < 1 || options.hits > max_hits)
      fail("hits must be from 1 to {}, not {}", max_hits, options.hits);
    const Samples masked = masked_pattern(pattern, options, execution);
    const auto [short_side, long_side] = std::minmax(pattern.shape.rows, pattern.shape.columns);
    if (short_side < 4)
      fail("the template is {}, but needs sides of at least 4 to be turned", describe(pattern.shape));
    if (short_side > std::min(image.shape.rows, image.shape.columns) ||
        long_side > std::max(image.shape.rows, image.shape.columns))
      fail("the template is {}, which does not fit in the {} image", describe(pattern.shape),
           describe(image.shape));

    // Most of the work is on a small copy of the image, so sending it to a GPU does not pay.
    const Executor executor(execution, image);
    std::vector<Placement> found;
    executor.timed([&] { found = search(executor.call().unreported(), image, masked, options); });
    if (execution.report != nullptr) execution.report->method = "pyramid";
    return found;
  });
}

}  // namespace halokit
