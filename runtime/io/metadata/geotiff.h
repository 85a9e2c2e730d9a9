#pragma once

#include "io/metadata/directory.h"
#include "io/metadata/metadata.h"

/// The tags of GeoTIFF and of GDAL.
namespace halokit::io {

constexpr std::uint16_t gdal_metadata_tag = 42112, gdal_no_data_tag = 42113;

/// Whether the tag names a coordinate system, which means nothing without a place.
bool is_geo_key(std::uint32_t tag);
/// Whether a block ties pixels to the ground.
bool is_placed(const std::vector<Block>& blocks);

/// Whether a directory has any of these tags.
bool is_geotiff(const Directory& directory);
/// Nothing for any other tag. Statistics of the samples are left out.
std::optional<Block> geotiff_block(const Directory& directory, const Directory::Entry& entry);

/// Rewrites an affine georeference, so that what a pixel shows keeps its place on the ground.
void move_georeference(std::vector<Block>& blocks, const Change::Map& to_source);

}  // namespace halokit::io
