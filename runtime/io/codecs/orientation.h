#pragma once

#include "halokit/array.h"

namespace halokit::io {

/// The image as a viewer shows it, given the Orientation tag of TIFF and Exif. Unknown values leave it as
/// stored.
Array upright(Array stored, int orientation);

}  // namespace halokit::io
