#pragma once

#include "halokit/view.h"
#include "io/codecs/tiff/libtiff.h"

namespace halokit::io {

/// Whether that many pages of the size of `page` pass the 4 GiB that a classic TIFF file can address.
bool needs_bigtiff(ConstView page, std::int64_t count);

/// Adds a dense view as an uncompressed page. The file is complete afterwards.
void append_tiff_page(Libtiff& file, ConstView page, bool has_alpha);

}  // namespace halokit::io
