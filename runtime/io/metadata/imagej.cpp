#include <fmt/format.h>

#include <algorithm>

#include "io/metadata/description.h"
#include "io/text/syntax.h"

namespace halokit::io {
namespace {

using Properties = std::vector<std::pair<std::string, std::string>>;

const char* key_of_axis(char letter) {
  return letter == 'c' ? "channels" : letter == 'z' ? "slices" : "frames";
}

std::string_view property(const Properties& properties, std::string_view key) {
  const auto found = std::ranges::find(properties, key, &Properties::value_type::first);
  return found != properties.end() ? found->second : std::string_view();
}

std::int64_t count_of(const Properties& properties, std::string_view key) {
  const double count = text::parse_number(property(properties, key)).value_or(1);
  return count >= 1 && count < 1e12 ? static_cast<std::int64_t>(count) : 1;
}

std::string rewrite_imagej(Properties properties, const Rewriting& result) {
  const auto remove = [&](std::initializer_list<std::string_view> keys) {
    return std::erase_if(properties,
                         [&](const auto& line) { return std::ranges::count(keys, line.first) > 0; }) > 0;
  };
  remove({"images", "channels", "slices", "frames"});
  if (result.pages.count > 1) properties.emplace_back("images", std::to_string(result.pages.count));
  for (const char letter : {'c', 'z', 't'}) {
    if (const std::int64_t extent = extent_along(result.axes, letter); extent > 1)
      properties.emplace_back(key_of_axis(letter), std::to_string(extent));
  }
  if (!result.change.keeps_units && remove({"min", "max"})) result.dropped.insert("display range");
  if (!result.change.keeps_units && remove({"cf", "c0", "c1", "c2", "c3", "c4", "vunit", "zeroclip"}))
    result.dropped.insert("calibration of values");
  if (!result.change.keeps_grid() && remove({"xorigin", "yorigin", "zorigin"}))
    result.dropped.insert("origin");
  if (!result.growth && remove({"unit", "yunit", "zunit", "spacing"})) result.dropped.insert("pixel size");
  if (result.growth && (*result.growth)[2] != 1) {
    const double spacing = text::parse_number(property(properties, "spacing")).value_or(1);
    remove({"spacing"});
    properties.emplace_back("spacing", fmt::to_string(spacing * (*result.growth)[2]));
  }
  std::string lines;
  for (const auto& [key, value] : properties) lines += fmt::format("{}={}\n", key, value);
  return lines;
}

}  // namespace

std::optional<Description> imagej_description(std::string_view text, const Pages& pages) {
  if (!text.starts_with("ImageJ=") && !text.starts_with("SCIFIO=")) return std::nullopt;
  Properties properties;
  for (const std::string_view line : text::tokens_of(text, "\r\n")) {
    if (const std::size_t equals = line.find('='); equals != text::npos)
      properties.emplace_back(line.substr(0, equals), text::trim(line.substr(equals + 1)));
  }
  Description description{
      .name = "ImageJ description", .claimed_pages = count_of(properties, "images"), .holds_counts = true};
  std::string_view order = property(properties, "order");  // From the axis that changes fastest.
  if (!std::ranges::is_permutation(order, std::string_view("czt"))) order = "czt";
  for (const char letter : order) {
    const std::int64_t extent = count_of(properties, key_of_axis(letter));
    if (extent > 1) description.axes.insert(description.axes.begin(), {letter, extent});
  }
  // Bio-Formats counts the samples of a pixel as channels.
  if (extent_along(description.axes, 'c') == pages.shape.channels &&
      pages_along(description.axes) == pages.count * pages.shape.channels)
    std::erase_if(description.axes, [](PageAxis axis) { return axis.letter == 'c'; });
  if (const std::string_view unit = property(properties, "unit"); !unit.empty())
    description.unit = length_of_unit(unit);
  description.rewrite = std::bind_front(rewrite_imagej, std::move(properties));
  return description;
}

}  // namespace halokit::io
