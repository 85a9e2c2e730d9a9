#pragma once

#include "halokit/io.h"
#include "io/codecs/tiff/libtiff.h"

namespace halokit::io {

/// The shape of the directory's samples. Refuses one past the limits, or past what the file can hold.
Shape checked_tiff_shape(const Libtiff& file, const ReadLimits& limits);

/// The numbers in the directory's strips or tiles, whatever they stand for. Those that a sparse file leaves
/// out are `absent`.
Array read_tiff_samples(Libtiff& file, Shape shape, double absent = 0);

/// Strips or tiles.
inline std::uint32_t count_blocks(const Libtiff& file) {
  return TIFFIsTiled(file) != 0 ? TIFFNumberOfTiles(file) : TIFFNumberOfStrips(file);
}

}  // namespace halokit::io
