#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/metadata/description.h"

namespace halokit::io {
namespace {

using Json = nlohmann::ordered_json;

/// Where the rows and columns of a page stand in a shape that ends with the page's. Ones may follow.
std::optional<std::size_t> rows_in(const std::vector<std::int64_t>& shape, const Pages& pages) {
  std::vector<std::int64_t> page{pages.shape.rows, pages.shape.columns};
  const bool leads = pages.is_planar && pages.shape.channels > 1;
  if (pages.shape.channels > 1) page.insert(leads ? page.begin() : page.end(), pages.shape.channels);
  for (std::size_t end = shape.size(); end >= page.size(); --end) {
    if (std::equal(page.begin(), page.end(), &shape[end - page.size()]))
      return end - page.size() + (leads ? 1 : 0);
    if (shape[end - 1] != 1) break;
  }
  return std::nullopt;
}

/// `rows` is where they stand in the shape, after the `leading` axes of the pages.
std::string rewrite_shaped(Json json, std::size_t leading, std::size_t rows, const Rewriting& result) {
  json.erase("truncated");
  if (!result.change.keeps_grid()) {
    Json kept{{"shape", json["shape"]}};
    if (json.contains("axes")) kept["axes"] = json["axes"];
    if (kept.size() < json.size()) result.dropped.insert("notes in the description");
    json = std::move(kept);
  }
  Json& shape = json["shape"];
  for (std::size_t axis = 0; axis < leading; ++axis)
    shape[axis] = result.axes[result.axes.size() - leading + axis].extent;
  shape[rows] = result.pages.shape.rows;
  shape[rows + 1] = result.pages.shape.columns;
  return json.dump(-1, ' ', true);
}

}  // namespace

std::optional<Description> shaped_description(std::string_view text, const Pages& pages) {
  constexpr int deepest = 32;
  constexpr std::size_t most_axes = 20;
  if (!text.starts_with('{') || text.find("\"shape\"") == std::string_view::npos) return std::nullopt;
  const Json json = Json::parse(
      text, [](int depth, Json::parse_event_t, Json&) { return depth < deepest; }, false);
  if (!json.contains("shape") || !json["shape"].is_array() || json["shape"].size() > most_axes ||
      !std::ranges::all_of(json["shape"], &Json::is_number_unsigned))
    return std::nullopt;
  const auto shape = json["shape"].get<std::vector<std::int64_t>>();
  std::string letters =
      json.contains("axes") && json["axes"].is_string() ? json["axes"].get<std::string>() : "";
  if (letters.size() != shape.size()) letters.assign(shape.size(), 'Q');
  const bool is_truncated = json.contains("truncated");
  Description description{.name = json.size() > (is_truncated ? 2 : 1) ? "axes and notes in the description"
                                                                       : ""};
  const std::optional<std::size_t> rows = rows_in(shape, pages);
  if (!rows) return description;

  const auto letter_of = [&](std::size_t axis) {
    const std::size_t known = std::string_view("TZC").find(letters[axis]);
    return known == std::string_view::npos || letters.find(letters[axis]) != axis ? '?' : "tzc"[known];
  };
  // tifffile stores three or four planes of anything as the colours of one page.
  const bool samples_lead = pages.is_planar && pages.shape.channels > 1;
  description.splits_samples =
      samples_lead && letter_of(*rows - 1) != '?' && (letter_of(*rows - 1) != 'c' || *rows > 1);
  description.is_planar = samples_lead && !description.splits_samples;
  const std::size_t leading = *rows - (description.is_planar ? 1 : 0);
  for (std::size_t axis = 0; axis < leading; ++axis)
    description.axes.push_back({letter_of(axis), shape[axis]});
  if (is_truncated)
    description.claimed_pages =
        pages_along(description.axes) / (description.splits_samples ? pages.shape.channels : 1);
  description.rewrite = std::bind_front(rewrite_shaped, json, leading, *rows);
  return description;
}

std::string describe_axes(const Rewriting& result) {
  std::vector<std::int64_t> shape;
  std::string letters;
  for (const auto [letter, extent] : result.axes) {
    shape.push_back(extent);
    letters += letter == 't' ? 'T' : letter == 'z' ? 'Z' : letter == 'c' ? 'C' : 'Q';
  }
  const auto [rows, columns, channels] = result.pages.shape;
  shape.insert(shape.end(), {rows, columns});
  if (channels > 1) shape.push_back(channels);
  return Json{{"shape", shape}, {"axes", letters + (channels > 1 ? "YXS" : "YX")}}.dump();
}

}  // namespace halokit::io
