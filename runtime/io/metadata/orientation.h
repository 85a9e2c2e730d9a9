#pragma once

#include "halokit/array.h"

namespace halokit::io {

// Of the Orientation tag of TIFF and Exif. Unknown values leave an image as it is stored.
constexpr bool moves_pixels(int orientation) { return orientation >= 2 && orientation <= 8; }
constexpr bool transposes(int orientation) { return orientation >= 5 && orientation <= 8; }

/// The image as a viewer shows it.
Array upright(Array stored, int orientation);

}  // namespace halokit::io
