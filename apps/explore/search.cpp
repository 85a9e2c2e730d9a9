#include "explore/search.h"

#include <fmt/format.h>

#include <algorithm>

namespace halokit::explore {
namespace {

/// Up to this many points, a space that the user did not list is searched whole.
constexpr std::size_t small_space = 40;
constexpr std::size_t max_listed_space = 100'000;

std::vector<Knobs> every_point(const Knobs& base, const Space& space) {
  std::vector<Knobs> points{base};
  for (const auto& [name, values] : space) {
    for (Knobs& point : std::exchange(points, {})) {
      for (const int value : values) {
        point[name] = value;
        points.push_back(point);
      }
    }
  }
  return points;
}

}  // namespace

Search::Search(const Problem& problem, const KnobRanges& ranges, const Request& request)
    : problem_(problem),
      target_(request.target),
      coefficients_(request.coefficients),
      ranges_(ranges.begin(), ranges.end()),
      random_(request.seed) {
  Knobs usual;
  std::vector<std::string> names;
  for (const auto& [name, range] : ranges_) {
    usual[name] = range.usual;
    names.push_back(name);
  }
  for (const auto& [name, values] : request.knobs) {
    if (!ranges_.contains(name)) fail("there is no knob {:?}, only {}", name, fmt::join(names, ", "));
    const KnobRange& range = ranges_.at(name);
    for (const int value : values) {
      if (value < range.least || value > range.most)
        fail("knob {} must be from {} to {}, not {}", name, range.least, range.most, value);
    }
    if (values.size() == 1) fixed_[name] = values.front();
    if (values.size() > 1) space_[name] = values;
  }
  const bool is_listed = !space_.empty();
  if (!is_listed) space_ = problem.space(target_);
  std::erase_if(space_, [&](const auto& knob) { return fixed_.contains(knob.first); });

  for (const VariantInfo& variant : problem.shipped(target_)) {
    Knobs knobs = knobs_of(variant);
    knobs.insert(usual.begin(), usual.end());
    starts_.insert(starts_.begin(), knobs);
  }
  base_ = starts_.back();
  if (is_listed) starts_.clear();

  double points = 1;
  for (const auto& knob : space_) points *= static_cast<double>(knob.second.size());
  if (points > max_listed_space)
    fail("the lists make {} candidates, but the limit is {}", points, max_listed_space);
  if (is_listed || points <= small_space) {
    grid_ = every_point(base_, space_);
    std::shuffle(grid_->begin(), grid_->end(), random_);
  }
}

void Search::start_from(Knobs knobs) { starts_.push_back(with_newer_knobs(std::move(knobs), ranges_)); }

std::optional<Knobs> Search::next(const std::vector<Knobs>& ranked) {
  for (std::vector<Knobs>* waiting : {&starts_, grid_ ? &*grid_ : &starts_}) {
    while (!waiting->empty()) {
      Knobs knobs = std::move(waiting->back());
      waiting->pop_back();
      if (admit(knobs)) return knobs;
    }
  }
  // As the best's neighbours run out, the parents get worse and the changes more.
  constexpr int attempts = 2000;
  for (int attempt = 0; !grid_ && attempt < attempts; ++attempt) {
    const std::size_t parents = std::min<std::size_t>(ranked.size(), 3 + attempt / 50);
    const Knobs& parent = parents == 0 ? base_ : ranked[std::min(random_() % parents, random_() % parents)];
    Knobs knobs = changed(parent, 1 + static_cast<int>(random_() % (2 + attempt / 10)));
    if (admit(knobs)) return knobs;
  }
  return std::nullopt;
}

bool Search::admit(Knobs& knobs) {
  for (const auto& [name, value] : fixed_) knobs[name] = value;
  const Knobs asked = knobs;
  if (!problem_.complete(knobs, target_)) return false;
  if (coefficients_) problem_.take_coefficients(knobs);
  for (const auto& [name, value] : knobs) {
    if (!ranges_.contains(name) || value < ranges_.at(name).least || value > ranges_.at(name).most)
      return false;
    if (fixed_.contains(name) && value != asked.at(name)) return false;
  }
  return proposed_.insert(knobs).second;
}

Knobs Search::changed(Knobs knobs, int changes) {
  while (changes-- > 0) {
    const auto& [name, values] =
        *std::next(space_.begin(), static_cast<std::ptrdiff_t>(random_() % space_.size()));
    const auto [below, above] = std::equal_range(values.begin(), values.end(), knobs[name]);
    const bool down = above == values.end() || (below != values.begin() && random_() % 2 == 0);
    if (!down || below != values.begin()) knobs[name] = down ? below[-1] : *above;
  }
  return knobs;
}

}  // namespace halokit::explore
