#include "ops/match/vote.h"

#include <algorithm>
#include <cmath>

namespace halokit {
namespace {

constexpr double agreeing_pixels = 2;
constexpr double agreeing_medians = 3;

double distance(const Sighting& a, const Sighting& b) {
  const Point apart{a.target.x - b.target.x, a.target.y - b.target.y};
  return std::sqrt(apart.x * apart.x + apart.y * apart.y);
}

}  // namespace

void Ballot::drop_outliers() {
  const Sighting* medoid = voters_.front();
  double least = HUGE_VAL;
  for (const Sighting* candidate : voters_) {
    double total = 0;
    for (const Sighting* other : voters_) total += other->score * distance(*candidate, *other);
    if (total < least) medoid = candidate;
    least = std::min(least, total);
  }
  distances_.clear();
  for (const Sighting* voter : voters_) distances_.push_back(distance(*voter, *medoid));
  const auto median = distances_.begin() + (std::ssize(distances_) - 1) / 2;
  std::nth_element(distances_.begin(), median, distances_.end());
  const double limit = std::max(agreeing_pixels, agreeing_medians * *median);
  std::erase_if(voters_, [&](const Sighting* voter) { return distance(*voter, *medoid) > limit; });
}

TrackResult Ballot::count(std::span<const Sighting> sightings, const TrackerOptions& options) {
  const auto best =
      std::max_element(sightings.begin(), sightings.end(), [](const Sighting& a, const Sighting& b) {
        return std::isnan(a.score) ? !std::isnan(b.score) : a.score < b.score;
      });
  TrackResult result{NAN, NAN, best->score, static_cast<int>(best - sightings.begin())};
  if (!(best->score > 0)) return result;

  voters_.clear();
  voters_.reserve(sightings.size());
  distances_.reserve(sightings.size());
  for (const Sighting& sighting : sightings) {
    if (sighting.score > 0 && sighting.score >= options.vote * best->score) voters_.push_back(&sighting);
  }
  drop_outliers();

  const Sighting* leader = voters_.front();
  Point sum;
  double weight = 0;
  for (const Sighting* voter : voters_) {
    sum = {sum.x + voter->score * (voter->target.x - voters_.front()->target.x),
           sum.y + voter->score * (voter->target.y - voters_.front()->target.y)};
    weight += voter->score;
    if (voter->score > leader->score) leader = voter;
  }
  result.x = voters_.front()->target.x + sum.x / weight;
  result.y = voters_.front()->target.y + sum.y / weight;
  result.votes = static_cast<int>(voters_.size());
  result.status = best->score < options.min_score ? TrackStatus::lost
                  : leader->on_rim                ? TrackStatus::limit
                                                  : TrackStatus::ok;
  return result;
}

}  // namespace halokit
