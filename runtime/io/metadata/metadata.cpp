#include "io/metadata/metadata.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/metadata/description.h"
#include "io/metadata/geotiff.h"

namespace halokit::io {
namespace {

/// An ICC profile's header names the colours that it is for.
bool profile_fits(std::string_view profile, std::int64_t colours) {
  constexpr std::size_t space_at = 16, header_size = 128;
  return profile.size() > header_size && profile.substr(space_at, 4) == (colours < 3 ? "GRAY" : "RGB ");
}

}  // namespace

Block profile_block(std::string_view bytes) {
  return {Block::Kind::colour_profile, "colour profile", std::string(bytes)};
}

Block xmp_block(std::string_view bytes) {
  return {Block::Kind::xmp, "XMP", std::string(bytes), Block::Holds::on_same_grid};
}

std::optional<Resolution> Resolution::of(double x, double y, double unit) {
  if (!(std::isnormal(x) && std::isnormal(y) && x > 0 && y > 0) || (unit == 0 && x == 1 && y == 1))
    return std::nullopt;
  return Resolution{x, y, unit};
}

std::optional<std::array<std::uint32_t, 2>> Resolution::rounded(double new_unit, double most) const {
  std::array<std::uint32_t, 2> whole{};
  for (const int axis : {0, 1}) {
    const double exact = (axis == 0 ? x : y) * (unit > 0 ? new_unit / unit : 1), near = std::round(exact);
    if (!(near >= 1 && near <= most && std::abs(near - exact) <= 1e-3 * exact)) return std::nullopt;
    whole[axis] = static_cast<std::uint32_t>(near);
  }
  return whole;
}

std::optional<std::array<double, 3>> Change::growth(const std::optional<Resolution>& before) const {
  if (!to_source) return std::nullopt;
  const auto& [x, y, z] = *to_source;
  const double aspect = before ? before->x / before->y : 1;  // A pixel's height, in widths.
  const double width = std::hypot(x[0], y[0] * aspect), height = std::hypot(x[1], y[1] * aspect);
  const double shear = x[0] * x[1] + y[0] * y[1] * aspect * aspect;
  const bool tilts = x[2] != 0 || y[2] != 0 || z[0] != 0 || z[1] != 0;
  if (tilts || !(std::abs(shear) < 1e-4 * width * height)) return std::nullopt;
  // A rotation's sines and cosines are rounded.
  const auto tidy = [](double factor) { return std::abs(factor - 1) < 1e-12 ? 1 : factor; };
  return std::array{tidy(width), tidy(height / aspect), std::abs(z[2])};
}

std::vector<Block> Metadata::take(Block::Kind kind) {
  const auto taken =
      std::stable_partition(blocks.begin(), blocks.end(), [&](const Block& b) { return b.kind != kind; });
  std::vector<Block> result(std::make_move_iterator(taken), std::make_move_iterator(blocks.end()));
  blocks.erase(taken, blocks.end());
  return result;
}

std::vector<std::string> Metadata::names() const {
  std::set<std::string> all = dropped;
  for (const Block& block : blocks) all.insert(block.name);
  if (resolution) all.insert("pixel size");
  if (description && !description->name.empty()) all.insert(description->name);
  return {all.begin(), all.end()};
}

Metadata still_true(Metadata metadata, Shape shape, const WriteOptions& options) {
  const bool keeps_size = shape.rows == metadata.shape.rows && shape.columns == metadata.shape.columns;
  if (!metadata.change) metadata.change = keeps_size ? Change{} : Change{std::nullopt};
  Change& change = *metadata.change;
  change.keeps_units &= !options.normalize && shape.channels == metadata.shape.channels;
  const bool keeps_grid = change.keeps_grid() && keeps_size;
  if (!keeps_grid && change.to_source) move_georeference(metadata.blocks, *change.to_source);
  metadata.drop_if([&](const Block& block) {
    if (block.kind == Block::Kind::colour_profile)
      return !profile_fits(block.bytes, shape.channels - (options.has_alpha ? 1 : 0));
    return (block.holds == Block::Holds::on_same_grid && !keeps_grid) ||
           (block.holds == Block::Holds::in_same_units && !change.keeps_units);
  });
  if (!is_placed(metadata.blocks)) metadata.drop_if([](const Block& block) { return is_geo_key(block.id); });
  // OME has a pixel size of its own, and needs none in the tags.
  const std::optional<Resolution> described =
      metadata.description ? metadata.description->resolution : std::nullopt;
  const std::optional<Resolution> tagged = std::exchange(metadata.resolution, {});
  const auto& growth = metadata.growth = change.growth(described ? described : tagged);
  if (const std::optional<Resolution> before = tagged ? tagged : described) {
    if (growth) {
      metadata.resolution = {before->x / (*growth)[0], before->y / (*growth)[1], before->unit};
    } else {
      metadata.dropped.insert("pixel size");
    }
  }
  return metadata;
}

}  // namespace halokit::io
