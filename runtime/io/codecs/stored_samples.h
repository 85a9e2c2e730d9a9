#pragma once

#include <string>
#include <string_view>

#include "halokit/array.h"

namespace halokit::io {

/// How a file holds an array of numbers.
struct StoredSamples {
  std::string_view type;  ///< NumPy's kind and size, such as "u2" or "f4".
  Shape shape;
  Strides strides;
  bool big_endian = false;
};

std::string stored_type_of(DType dtype);

/// Bytes per sample. Throws for a type that is not a real number.
std::int64_t size_of_stored(std::string_view type);

/// Copies the samples into a dense array of the narrowest `DType` that holds them. `data` may be unaligned.
Array gather(const void* data, const StoredSamples& stored);

}  // namespace halokit::io
