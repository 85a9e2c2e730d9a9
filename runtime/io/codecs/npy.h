#pragma once

#include "core/axes.h"
#include "io/codec.h"

namespace halokit::io {

/// Where y, x and c stand among the letters of `ArrayLayout::axes`. Throws if they do not describe images.
ItemAxes axes_named(std::string_view letters);

/// The images of an array whose axes have those letters, as `Frames` takes them.
Stack open_npy_as(std::string_view bytes, const ReadLimits& limits, std::string letters);

/// Complex numbers along one or two axes, with their parts as two channels. Nothing for any other type.
std::optional<Image> decode_complex_npy(std::string_view bytes, const ReadLimits& limits);

/// All of a file but its samples. `type` is in NumPy's notation, such as "<f4".
std::string npy_header(std::string_view type, const std::vector<std::int64_t>& shape);

/// Encodes a dense array of any rank. With `is_complex`, each sample is followed by its imaginary part. The
/// caller checks the stream.
void encode_npy_array(std::ostream& out, const nd::ConstView& array, bool is_complex = false);

}  // namespace halokit::io
