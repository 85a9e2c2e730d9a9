#pragma once

#include "halokit/io.h"
#include "io/codecs/tiff/libtiff.h"

namespace halokit::io {

/// Decodes the current directory of `file`, whose content is `bytes`.
Image decode_tiff_page(Libtiff& file, std::string_view bytes, const ReadLimits& limits);

}  // namespace halokit::io
