#pragma once

#include <span>

#include "io/codecs/tiff/libtiff.h"

namespace halokit::io {

/// Throws for damage to a strip or a tile that libtiff passes over, as it stops once it has enough samples.
/// `decoded` is what it made of the block, if that is at hand.
void check_block_is_whole(Libtiff& file, std::uint32_t index, std::span<const std::uint8_t> decoded = {});

}  // namespace halokit::io
