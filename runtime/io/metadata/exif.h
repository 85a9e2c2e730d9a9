#pragma once

#include "io/metadata/metadata.h"

namespace halokit::io {

/// Adds an Exif block to the metadata, and returns the orientation that it had. It is left saying that the
/// image is upright, and without its thumbnail, which would show the image as it was.
int add_exif(Metadata& metadata, std::string_view exif);

/// Sets the image upright by TIFF's and Exif's Orientation, and gives it what then holds of the metadata.
void attach_upright(Image& image, Metadata metadata, int orientation);

}  // namespace halokit::io
