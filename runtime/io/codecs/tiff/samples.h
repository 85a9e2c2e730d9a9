#pragma once

#include "halokit/io.h"
#include "io/codecs/tiff/libtiff.h"

namespace halokit::io {

/// The shape of the current directory's samples. Refuses one past the limits, or past what `bytes` can hold.
Shape checked_tiff_shape(const Libtiff& file, std::string_view bytes, const ReadLimits& limits);

/// The numbers in the current directory's strips or tiles, whatever they stand for.
Array read_tiff_samples(Libtiff& file, Shape shape);

}  // namespace halokit::io
