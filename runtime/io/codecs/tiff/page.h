#pragma once

#include "halokit/io.h"
#include "io/codecs/tiff/libtiff.h"

namespace halokit::io {

/// The pixels of the directory, as they are stored. With `holds_counts`, a palette or an inversion is only
/// for display, and is not applied.
Image decode_tiff_page(Libtiff& file, const ReadLimits& limits, bool holds_counts,
                       std::optional<double> no_data);

}  // namespace halokit::io
