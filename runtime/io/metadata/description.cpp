#include "io/metadata/description.h"

#include <fmt/format.h>

#include <algorithm>

namespace halokit::io {

double length_of_unit(std::string_view unit) {
  // ImageJ spells out the escape of the micro sign.
  constexpr std::pair<std::string_view, double> units[] = {
      {"nm", 1e-9},     {"um", 1e-6},      {"\u00b5m", 1e-6}, {"\u03bcm", 1e-6},  {"\\u00B5m", 1e-6},
      {"micron", 1e-6}, {"microns", 1e-6}, {"mm", 1e-3},      {"cm", centimetre}, {"m", 1},
      {"meter", 1},     {"inch", inch},    {"in", inch}};
  for (const auto& [name, metres] : units) {
    if (name == unit) return metres;
  }
  return 0;
}

std::int64_t pages_along(std::span<const PageAxis> axes) {
  constexpr std::int64_t most = std::int64_t{1} << 40;
  std::int64_t pages = 1;
  for (const PageAxis& axis : axes) {
    if (axis.extent < 1 || axis.extent > most / pages) return -1;
    pages *= axis.extent;
  }
  return pages;
}

std::int64_t extent_along(const std::vector<PageAxis>& axes, char letter) {
  const auto found = std::ranges::find(axes, letter, &PageAxis::letter);
  return found != axes.end() ? found->extent : 1;
}

std::string describe_extents(const std::vector<PageAxis>& axes) {
  std::string text;
  for (const auto [letter, extent] : axes) {
    text += fmt::format("{}{}", text.empty() ? "" : " by ", extent);
    if (letter != '?') text += fmt::format(" {}", letter);
  }
  return text;
}

}  // namespace halokit::io
