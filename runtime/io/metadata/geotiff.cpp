#include "io/metadata/geotiff.h"

#include <tiff.h>

#include <algorithm>
#include <cstring>
#include <pugixml.hpp>
#include <sstream>

namespace halokit::io {
namespace {

constexpr std::uint16_t pixel_scale_tag = 33550, tie_points_tag = 33922, transformation_tag = 34264,
                        geo_keys_tag = 34735, geo_numbers_tag = 34736, geo_texts_tag = 34737,
                        polynomial_tag = 50844;
constexpr const char* place_name = "georeferencing";

bool ties_to_ground(std::uint32_t tag) {
  return tag == pixel_scale_tag || tag == tie_points_tag || tag == transformation_tag ||
         tag == polynomial_tag;
}

template <class Value>
std::vector<Value> values_of_tag(const std::vector<Block>& blocks, std::uint16_t tag) {
  const auto found = std::ranges::find(blocks, tag, &Block::id);
  if (found == blocks.end() || found->bytes.size() < sizeof(Value)) return {};
  std::vector<Value> values(found->bytes.size() / sizeof(Value));
  std::memcpy(values.data(), found->bytes.data(), values.size() * sizeof(Value));
  return values;
}

/// The raster coordinate of the first pixel's centre.
double first_centre(const std::vector<Block>& blocks) {
  constexpr int raster_type_key = 1025, pixel_is_point = 2;
  const auto keys = values_of_tag<std::uint16_t>(blocks, geo_keys_tag);
  for (std::size_t key = 4; key + 4 <= keys.size(); key += 4) {
    if (keys[key] == raster_type_key && keys[key + 3] == pixel_is_point) return 0;
  }
  return 0.5;
}

std::string without_statistics(std::string_view xml) {
  pugi::xml_document document;
  if (xml.find("STATISTICS_") == std::string_view::npos || !document.load_buffer(xml.data(), xml.size()))
    return std::string(xml);
  for (const pugi::xpath_node& item : document.select_nodes("/*/Item[starts-with(@name, 'STATISTICS_')]"))
    item.parent().remove_child(item.node());
  std::ostringstream out;
  document.save(out, "", pugi::format_raw | pugi::format_no_declaration);
  return out.str();
}

}  // namespace

bool is_geo_key(std::uint32_t tag) { return tag >= geo_keys_tag && tag <= geo_texts_tag; }

bool is_placed(const std::vector<Block>& blocks) {
  return std::ranges::any_of(blocks, ties_to_ground, &Block::id);
}

bool is_geotiff(const Directory& directory) {
  return std::ranges::any_of(directory.entries(), [](const Directory::Entry& entry) {
    return ties_to_ground(entry.tag) || is_geo_key(entry.tag) || entry.tag == gdal_metadata_tag ||
           entry.tag == gdal_no_data_tag;
  });
}

std::optional<Block> geotiff_block(const Directory& directory, const Directory::Entry& entry) {
  if (entry.tag == gdal_metadata_tag) {
    return Block{Block::Kind::tiff_tag,       "GDAL metadata", without_statistics(directory.text(entry.tag)),
                 Block::Holds::in_same_units, entry.tag,       TIFF_ASCII};
  }
  const bool is_tie = ties_to_ground(entry.tag);
  const int type = is_tie || entry.tag == geo_numbers_tag ? TIFF_DOUBLE
                   : entry.tag == geo_keys_tag            ? TIFF_SHORT
                                                          : TIFF_ASCII;
  if (!(is_tie || is_geo_key(entry.tag)) || entry.type != type) return std::nullopt;
  return Block{Block::Kind::tiff_tag,
               entry.tag == polynomial_tag ? "RPC camera model" : place_name,
               directory.in_host_order(entry),
               is_tie ? Block::Holds::on_same_grid : Block::Holds::always,
               entry.tag,
               entry.type};
}

void move_georeference(std::vector<Block>& blocks, const Change::Map& to_source) {
  const auto scale = values_of_tag<double>(blocks, pixel_scale_tag),
             tie = values_of_tag<double>(blocks, tie_points_tag);
  // Four rows, which take (column, row, value, 1) to the ground.
  auto m = values_of_tag<double>(blocks, transformation_tag);
  if (scale.size() == 3 && tie.size() == 6) {
    m.assign(16, 0);
    for (const std::size_t axis : {0, 1, 2}) {
      m[5 * axis] = axis == 1 ? -scale[axis] : scale[axis];
      m[4 * axis + 3] = tie[3 + axis] - tie[axis] * m[5 * axis];
    }
    m[15] = 1;
  }
  const auto& [x, y, z] = to_source;
  if (m.size() != 16 || x[2] != 0 || y[2] != 0) return;
  const double centre = first_centre(blocks);
  const double left = x[3] + centre * (1 - x[0] - x[1]), top = y[3] + centre * (1 - y[0] - y[1]);
  for (double* const row : {m.data(), &m[4], &m[8]}) {
    const double across = row[0], down = row[1];
    row[0] = across * x[0] + down * y[0];
    row[1] = across * x[1] + down * y[1];
    row[3] += across * left + down * top;
  }

  std::erase_if(blocks,
                [](const Block& block) { return ties_to_ground(block.id) && block.id != polynomial_tag; });
  const auto add = [&](std::uint16_t tag, const std::vector<double>& values) {
    blocks.push_back({Block::Kind::tiff_tag,
                      place_name,
                      {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)},
                      Block::Holds::always,
                      tag,
                      TIFF_DOUBLE});
  };
  const bool is_north_up = m[0] > 0 && m[1] == 0 && m[4] == 0 && m[5] < 0;
  if (!is_north_up) return add(transformation_tag, m);
  add(pixel_scale_tag, {m[0], -m[5], m[10]});
  add(tie_points_tag, {0, 0, 0, m[3], m[7], m[11]});
}

}  // namespace halokit::io
