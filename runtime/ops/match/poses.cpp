#include "ops/match/poses.h"

#include <cmath>
#include <numbers>

#include "core/linear.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "ops/warp/maps.h"
#include "ops/warp/methods.h"

namespace halokit {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
constexpr int max_refinements = 12;
/// A pose has settled once a step moves no pixel farther than this.
constexpr double settled_pixels = 0.005;

}  // namespace

Matrix to_image(const Pose& pose, Shape pattern) {
  return matrix_of(
      turn_about({std::cos(pose.angle), -std::sin(pose.angle)}, pose.middle, middle_of(pattern)));
}

bool AngleRange::is_circle() const { return last - first >= full_turn - 1e-9; }

std::vector<double> AngleRange::spaced(double step) const {
  const double span = std::min(last - first, full_turn), gaps = std::ceil(span / step);
  std::vector<double> angles(std::llround(gaps) + (is_circle() ? 0 : 1), first);
  for (std::size_t index = 1; index < angles.size(); ++index)
    angles[index] += span * static_cast<double>(index) / gaps;
  return angles;
}

double AngleRange::limited(double angle) const {
  return is_circle() ? angle - full_turn * std::floor((angle - first) / full_turn)
                     : std::clamp(angle, first, last);
}

PoseFitter::PoseFitter(const Call& call, const ConstView& image, Samples pattern)
    : call_(call), image_(image), pattern_(std::move(pattern)) {
  const Shape shape = pattern_.shape;
  const auto at = [&](std::int64_t x, std::int64_t y) -> double {
    return x >= 0 && x < shape.columns && y >= 0 && y < shape.rows ? pattern_.values[y * shape.columns + x]
                                                                   : NAN;
  };
  const auto slope = [](double before, double after) {
    return std::isnan(after - before) ? 0 : (after - before) / 2;
  };
  const Point middle = middle_of(shape);
  for (std::int64_t y = 0; y < shape.rows; ++y) {
    for (std::int64_t x = 0; x < shape.columns; ++x) {
      if (std::isnan(at(x, y))) continue;
      const Point from{static_cast<double>(x) - middle.x, static_cast<double>(y) - middle.y};
      const Point change{slope(at(x - 1, y), at(x + 1, y)), slope(at(x, y - 1), at(x, y + 1))};
      places_.push_back(y * shape.columns + x);
      terms_.push_back({at(x, y), 1, change.x, change.y, change.x * from.y - change.y * from.x});
      radius_ = std::max(radius_, std::sqrt(from.x * from.x + from.y * from.y));
    }
  }
  for (const Terms& terms : terms_) {
    for (int i = 0; i < term_count; ++i) {
      for (int j = 0; j < term_count; ++j) gram_[i][j] += terms[i] * terms[j];
    }
  }
  // A template that does not change with one of the three, such as a disc, then stays put along it.
  const double ridge = 1e-6 * (gram_[term_x][term_x] + gram_[term_y][term_y]) + 1e-12;
  gram_[term_x][term_x] += ridge;
  gram_[term_y][term_y] += ridge;
  gram_[term_angle][term_angle] += ridge * radius_ * radius_;
}

std::vector<PoseFitter::Projection> PoseFitter::project(const std::vector<Pose>& poses,
                                                        Interpolation interpolation) const {
  const Shape shape = pattern_.shape;
  const double count = gram_[term_constant][term_constant], total = gram_[term_pattern][term_constant];
  const double spread = gram_[term_pattern][term_pattern] - total * total / count;
  const auto project_one = [&](const double* samples) {
    // Centred on one of its samples, a flat window has only zeros.
    const double level = samples[places_.front()];
    Terms products{};
    double squares = 0;
    for (std::size_t index = 0; index < places_.size(); ++index) {
      const double sample = samples[places_[index]] - level;
      squares += sample * sample;
      for (int term = 0; term < term_count; ++term) products[term] += sample * terms_[index][term];
    }
    const double mean = products[term_constant] / count,
                 own_spread = squares - mean * products[term_constant];
    const double score = (products[term_pattern] - mean * total) / std::sqrt(spread * own_spread);
    // Interpolating a flat image leaves rounding errors.
    const double noise = level * (image_.dtype == DType::float32 ? 0x1p-21 : 0x1p-50);
    return Projection{products,
                      own_spread > count * noise * noise && std::isfinite(score) ? std::min(score, 1.0) : 0};
  };

  std::vector<Projection> projections(poses.size());
  const std::int64_t together = std::max<std::int64_t>(
      call_.chunk_bytes(call_.on_gpu() ? 32 << 20 : 64 << 10) / dense_bytes(shape, image_.dtype), 1);
  const std::int64_t bytes = together * dense_bytes(shape, image_.dtype);
  for_each_task(
      call_, ceil_div(std::ssize(poses), together), bytes, [&](const Call& task, std::int64_t group) {
        Transforms transforms;
        for (std::int64_t index = group * together;
             index < std::min((group + 1) * together, std::ssize(poses)); ++index) {
          transforms.owners.push_back(std::ssize(transforms.matrices));
          transforms.matrices.push_back(to_image(poses[index], shape));
        }
        const std::int64_t items = std::ssize(transforms.matrices);
        const ScratchBatch under(task, shape, items, image_.dtype);
        const Job job{{image_, items, 0}, under.batch()};
        execute(task,
                *sampler_kernel(task, std::move(transforms),
                                {.interpolation = interpolation, .border = Border::nearest}, job),
                job);
        std::vector<double> samples(items * shape.samples());
        const Shape tall{items * shape.rows, shape.columns};
        convert(task, ConstView(crop_rows(under.batch(), 0, tall.rows)), view(samples.data(), tall));
        for (std::int64_t item = 0; item < items; ++item)
          projections[group * together + item] = project_one(&samples[item * shape.samples()]);
      });
  return projections;
}

void PoseFitter::score(std::vector<Pose>& poses) const {
  const std::vector<Projection> projections = project(poses, Interpolation::linear);
  for (std::size_t index = 0; index < poses.size(); ++index) poses[index].score = projections[index].score;
}

// The fit says that the image shows the template moved by some amount, so the pose moves back by it.
Pose PoseFitter::stepped(const Pose& pose, const Terms& products, double share) const {
  const Terms fit = solve_normal_equations(gram_, products);
  const Point move{fit[term_x] / fit[term_pattern], fit[term_y] / fit[term_pattern]};
  const double turn = fit[term_angle] / fit[term_pattern];
  const double length = std::hypot(move.x, move.y) + std::abs(turn) * radius_;
  if (!(fit[term_pattern] > 0 && std::isfinite(length))) return pose;
  // Slopes say nothing of what lies over a pixel or two away.
  share *= std::min(1.5 / length, 1.0);
  const double cosine = share * std::cos(pose.angle), sine = share * std::sin(pose.angle);
  return {{pose.middle.x - cosine * move.x - sine * move.y, pose.middle.y + sine * move.x - cosine * move.y},
          pose.angle - share * turn};
}

void PoseFitter::refine(std::vector<Pose>& poses, const AngleRange& angles) const {
  struct Climb {
    Pose* best;
    Terms products = {};  ///< At the best.
    double share = 1;     ///< Of a whole step. It halves whenever one goes too far.
  };
  std::vector<Pose> trials = poses;
  std::vector<Climb> climbs;
  climbs.reserve(poses.size());
  for (Pose& pose : poses) {
    pose.score = -HUGE_VAL;
    climbs.push_back({&pose});
  }
  for (int step = 0; step < max_refinements && !climbs.empty(); ++step) {
    const std::vector<Projection> projections = project(trials, Interpolation::cubic);
    std::size_t moving = 0;
    for (std::size_t index = 0; index < climbs.size(); ++index) {
      Climb climb = climbs[index];
      if (projections[index].score > climb.best->score) {
        *climb.best = {trials[index].middle, trials[index].angle, projections[index].score};
        climb.products = projections[index].products;
      } else {
        climb.share /= 2;
      }
      const Pose& best = *climb.best;
      Pose next = stepped(best, climb.products, climb.share);
      if (!angles.is_circle()) next.angle = angles.limited(next.angle);
      const double moved = std::hypot(next.middle.x - best.middle.x, next.middle.y - best.middle.y) +
                           std::abs(next.angle - best.angle) * radius_;
      if (moved < settled_pixels) continue;
      trials[moving] = next;
      climbs[moving++] = climb;
    }
    trials.resize(moving);
    climbs.resize(moving);
  }
}

}  // namespace halokit
