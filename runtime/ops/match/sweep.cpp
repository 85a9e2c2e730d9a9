#include "ops/match/sweep.h"

#include <cmath>

#include "exec/convert.h"
#include "exec/executor.h"
#include "exec/nested.h"
#include "halokit/match.h"
#include "ops/match/column_peaks.h"
#include "ops/warp/maps.h"
#include "ops/warp/methods.h"

namespace halokit {
namespace {

/// Angles share a mask, and with it their window sums, while it keeps this much of each one's own.
constexpr double least_shared = 0.65;

/// The template turned about its middle, which lies on the middle pixel of a square. NaN where it has
/// nothing.
Samples turned_pattern(const Call& call, const PoseFitter& level, double angle) {
  const std::int64_t side = 2 * std::llround(std::ceil(level.radius())) + 1;
  Samples turned{{side, side}, std::vector<double>(side * side)};
  const Affine to_pattern = turn_about({std::cos(angle), std::sin(angle)}, middle_of(level.pattern().shape),
                                       middle_of(turned.shape));
  const Job job{level.pattern().view(), view(turned.values.data(), turned.shape)};
  const Call host = call.on_host().serial();
  execute(host, *warp_kernel(host, {.matrices = {matrix_of(to_pattern)}}, {.fill = NAN}, job), job);
  return turned;
}

double known_pixels(const Samples& samples) {
  return static_cast<double>(
      std::ranges::count_if(samples.values, [](double value) { return !std::isnan(value); }));
}

/// Some angles that follow each other, and the pixels that the template has at all of them.
struct Sector {
  std::vector<double> angles;
  std::vector<Samples> patterns;
  Samples mask;  ///< 1, or NaN.

  /// Unless that would leave too little of the mask.
  bool add(double angle, const Samples& pattern) {
    Samples common =
        patterns.empty() ? Samples{pattern.shape, std::vector(pattern.values.size(), 1.0)} : mask;
    for (std::size_t index = 0; index < pattern.values.size(); ++index) {
      if (std::isnan(pattern.values[index])) common.values[index] = NAN;
    }
    if (known_pixels(common) < least_shared * known_pixels(pattern)) return false;
    mask = std::move(common);
    angles.push_back(angle);
    patterns.push_back(pattern);
    return true;
  }

  /// Whether a pattern differs anywhere under the mask.
  [[nodiscard]] bool has_detail(const Samples& pattern) const {
    double lowest = HUGE_VAL, highest = -HUGE_VAL;
    for (std::size_t index = 0; index < pattern.values.size(); ++index) {
      if (std::isnan(mask.values[index])) continue;
      lowest = std::min(lowest, pattern.values[index]);
      highest = std::max(highest, pattern.values[index]);
    }
    return highest - lowest > 1e-6;
  }
};

/// The best score of each pixel as the template's middle, and the angle that has it. A mask to one side can
/// put the middle outside the image, so the pixels start a margin before that.
struct BestAngles {
  BestAngles(Shape image, std::int64_t reach)
      : margin(reach),
        shape{image.rows + 2 * margin, image.columns + 2 * margin},
        scores(shape.samples(), abi::no_score),
        angles(shape.samples()) {}

  std::int64_t margin;
  Shape shape;
  std::vector<float> scores, angles;
};

void search_sector(const Call& call, const ConstView& image, const Sector& sector, BestAngles& best) {
  const std::int64_t side = sector.mask.shape.columns;
  Offset first{side, side}, end;
  Samples mask = sector.mask;
  for (std::int64_t index = 0; index < side * side; ++index) {
    if (std::isnan(mask.values[index])) {
      mask.values[index] = 0;
      continue;
    }
    first = {std::min(first.x, index % side), std::min(first.y, index / side)};
    end = {std::max(end.x, index % side + 1), std::max(end.y, index / side + 1)};
  }
  const Shape window{end.y - first.y, end.x - first.x};
  if (window.rows < 1 || window.rows > image.shape.rows || window.columns > image.shape.columns) return;
  const auto cropped = [&](const Samples& square) {
    return crop_columns(crop_rows(square.view(), first.y, window.rows), first.x, window.columns);
  };
  std::vector<ConstView> patterns;
  std::vector<double> angles;
  for (std::size_t index = 0; index < sector.angles.size(); ++index) {
    if (!sector.has_detail(sector.patterns[index])) continue;
    patterns.push_back(cropped(sector.patterns[index]));
    angles.push_back(sector.angles[index]);
  }

  const Shape positions = match_shape(image.shape, window);
  const std::int64_t together =
      std::max<std::int64_t>(call.chunk_bytes(128 << 20) / dense_bytes(positions, DType::float32), 1);
  for (std::int64_t done = 0; done < std::ssize(patterns); done += together) {
    const std::int64_t count = std::min(together, std::ssize(patterns) - done);
    const Scratch scores(call, {count, positions.samples()}, DType::float32);
    std::vector<View> maps;
    for (std::int64_t index = 0; index < count; ++index)
      maps.push_back(
          dense_view(crop_rows(scores.view(), index, 1).data, positions, DType::float32, call.memory()));
    match(image, {&patterns[done], maps.size()}, maps, {.mask = cropped(mask)}, NestedExecution(call));
    const ColumnPeaks peaks(call, scores.view());
    for (std::int64_t y = 0; y < positions.rows; ++y) {
      for (std::int64_t x = 0; x < positions.columns; ++x) {
        const Offset middle{x - first.x + side / 2, y - first.y + side / 2};
        const std::int64_t place = (middle.y + best.margin) * best.shape.columns + middle.x + best.margin;
        const std::int64_t position = y * positions.columns + x;
        if (peaks.score(0, position) <= best.scores[place]) continue;
        best.scores[place] = peaks.score(0, position);
        best.angles[place] = static_cast<float>(angles[done + peaks.row(0, position)]);
      }
    }
  }
}

}  // namespace

std::vector<Pose> sweep_angles(const Call& call, const PoseFitter& level, const std::vector<double>& angles,
                               int count) {
  std::vector<Sector> sectors(1);
  for (const double angle : angles) {
    const Samples turned = turned_pattern(call, level, angle);
    if (!sectors.back().add(angle, turned)) sectors.emplace_back().add(angle, turned);
  }
  BestAngles best(level.image().shape, sectors.front().mask.shape.columns / 2);
  for (const Sector& sector : sectors) search_sector(call, level.image(), sector, best);

  std::ranges::replace(best.scores, abi::no_score, NAN);
  const std::int64_t side = std::min(level.pattern().shape.rows, level.pattern().shape.columns);
  std::vector<Pose> poses;
  for (const Hit& hit : find_hits(view(best.scores.data(), best.shape), {side, side}, count,
                                  {Device::cpu, call.threads, nullptr, nullptr, call.cancel})) {
    const auto margin = static_cast<double>(best.margin);
    poses.push_back({{hit.x - margin, hit.y - margin},
                     best.angles[std::llround(hit.y) * best.shape.columns + std::llround(hit.x)],
                     hit.score});
  }
  return poses;
}

}  // namespace halokit
