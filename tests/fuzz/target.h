#pragma once

#include <cstdlib>
#include <cstring>
#include <sstream>

#include "io/codec.h"

namespace halokit::io::fuzz {

/// Small, so that runs are quick, and so that an allocation past them is a finding.
constexpr ReadLimits limits{.max_samples = 1 << 16};

/// Each target defines it. It may throw `Error`, and nothing else.
void parse(std::string_view bytes);

inline void require(bool holds) {
  if (!holds) std::abort();
}

inline void check_within_limits(const Image& image) {
  require(image.pixels.shape().samples() > 0 && image.pixels.shape().samples() <= limits.max_samples);
}

inline void encode_with_metadata(std::ostream& out, const Image& image, Encoder* encode) {
  const WriteOptions options{.has_alpha = image.has_alpha, .column_names = image.column_names};
  Metadata metadata =
      still_true(image.metadata ? *image.metadata : Metadata{}, image.pixels.shape(), options);
  std::optional<double> no_data;
  encode(out, image.pixels.view(), {image.maxval, options, metadata, no_data});
}

/// What is written must read back as it was.
inline void check_round_trip(const Image& image, Encoder* encode, Decoder* decode) {
  check_within_limits(image);
  try {
    std::ostringstream out;
    encode_with_metadata(out, image, encode);
    const Image again = decode(out.str(), limits);
    const Shape shape = image.pixels.shape();
    require(again.pixels.shape() == shape && again.pixels.dtype() == image.pixels.dtype());
    require(std::memcmp(again.pixels.data(), image.pixels.data(),
                        shape.samples() * size_of(image.pixels.dtype())) == 0);
    require(again.column_names == image.column_names);
  } catch (const Error&) {
    std::abort();
  }
}

inline void check_ends(const Stack& stack) {
  check_within_limits(stack.read(0));
  if (stack.size > 1) check_within_limits(stack.read(stack.size - 1));
}

}  // namespace halokit::io::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    halokit::io::fuzz::parse({data, size});
  } catch (const halokit::Error& error) {
    halokit::io::fuzz::require(std::strchr(error.what(), '\n') == nullptr);
  }
  return 0;
}
