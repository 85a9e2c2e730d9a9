#include "ops/match/patterns.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.h"
#include "core/views.h"
#include "exec/staging.h"
#include "generators/match/abi.h"

namespace halokit {
namespace {

std::vector<double> unit_weights(const Samples& pattern, const PatternGroup& group, const std::string& name) {
  std::vector<double> weights = pattern.values;
  const auto for_each_used = [&](auto body) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (group.mask.empty() || group.mask[i] != 0) {
        body(weights[i]);
      } else {
        weights[i] = 0;
      }
    }
  };
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for_each_used([&](const double& value) {
    const std::int64_t at = &value - weights.data();
    if (!std::isfinite(value))
      fail("the {} is not finite at {},{}", name, at % pattern.shape.columns, at / pattern.shape.columns);
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  });
  if (lowest == highest) fail("the {} is flat (every pixel is {}), so it matches nothing", name, lowest);

  double sum = 0;
  // Halved first, since the range itself could overflow.
  const double factor = std::max(highest, -lowest) > 1 ? 0.5 : 1;
  const double floor = lowest * factor, range = highest * factor - floor;
  for_each_used([&](double& value) { sum += value = (value * factor - floor) / range; });
  const double mean = sum / group.used_pixels();
  for_each_used([&](double& value) { value -= mean; });
  const double norm = std::sqrt(std::transform_reduce(weights.begin(), weights.end(), weights.begin(), 0.0));
  for (double& value : weights) value /= norm;
  return weights;
}

std::vector<double> centred_counts(std::vector<double> values) {
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  const auto is_small_integer = [](double value) {
    return std::abs(value) < 0x1p16 && value == std::round(value);
  };
  if (*highest - *lowest > 255 || !std::all_of(values.begin(), values.end(), is_small_integer)) return {};
  const double level =
      std::round(std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()));
  for (double& value : values) value -= level;
  return values;
}

std::vector<double> zeros_and_ones(const Samples& mask) {
  std::vector<double> used(mask.values.size());
  std::transform(mask.values.begin(), mask.values.end(), used.begin(),
                 [](double value) { return value != 0; });
  if (std::find(used.begin(), used.end(), 1.0) == used.end()) fail("the mask is zero everywhere");
  return used;
}

}  // namespace

Samples fetch_plane(const ConstView& image, std::string_view what, const Execution& execution) {
  check_plane(image, what);
  return {image.shape, fetch_samples(image, execution)};
}

std::string template_name(std::size_t index, std::size_t count) {
  return count == 1 ? "template" : fmt::format("template (number {} of {})", index + 1, count);
}

double PatternGroup::used_pixels() const {
  return mask.empty() ? static_cast<double>(shape.samples()) : std::reduce(mask.begin(), mask.end());
}

bool PatternGroup::has_byte_products(DType image, Shape positions) const {
  return image == DType::uint8 && covered().columns + positions.columns - 1 <= abi::integer_reach &&
         std::none_of(members.begin(), members.end(),
                      [](const Pattern& member) { return member.counts.empty(); });
}

Offset PatternGroup::last() const {
  Offset most;
  for (const Pattern& member : members)
    most = {std::max(most.x, member.first.x), std::max(most.y, member.first.y)};
  return most;
}

std::vector<PatternGroup> group_templates(const std::vector<Samples>& templates,
                                          const std::vector<const Samples*>& masks, bool with_counts) {
  if (templates.empty()) fail("there are no templates");
  std::vector<PatternGroup> groups;
  for (std::size_t index = 0; index < templates.size(); ++index) {
    const Shape shape = templates[index].shape;
    const std::string name = template_name(index, templates.size());
    const Samples* const mask = masks.empty() ? nullptr : masks[index];
    if (mask != nullptr && mask->shape != shape)
      fail("the mask is {}, but the {} is {}", describe(mask->shape), name, describe(shape));
    const std::vector<double> used = mask != nullptr ? zeros_and_ones(*mask) : std::vector<double>();
    auto group = std::ranges::find_if(
        groups, [&](const auto& other) { return other.shape == shape && other.mask == used; });
    if (group == groups.end()) group = groups.insert(group, {shape, used});
    group->members.push_back({index, unit_weights(templates[index], *group, name)});
    if (with_counts && mask == nullptr)
      group->members.back().counts = centred_counts(templates[index].values);
  }
  return groups;
}

}  // namespace halokit
