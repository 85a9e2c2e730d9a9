#pragma once

#include <optional>
#include <string_view>

#include "halokit/array.h"

namespace halokit {

/// The float64 kernel of that name. Throws for an unknown name, and for a bad parameter.
///
/// `identity`, `edge` (8 amid -1s), `laplacian` (-4 amid four 1s), `sharpen`, `emboss`, and `sobel-x` and
/// `sobel-y`, which under `convolve` are positive where brightness rises with x or y. These sum to 1:
/// `box:N`, `gaussian:SIGMA` (cut off at 4 sigma, as in `scipy.ndimage`) and `disk:RADIUS` (the taps within
/// that distance of the centre). A side is at most 8193 taps.
Array make_kernel(std::string_view name);

/// The same, but nothing for an unknown name: for text that may instead name a file.
std::optional<Array> named_kernel(std::string_view name);

}  // namespace halokit
