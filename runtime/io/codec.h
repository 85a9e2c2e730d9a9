#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <iosfwd>
#include <string_view>

#include "core/fail.h"
#include "halokit/io.h"

namespace halokit::io {

static_assert(std::endian::native == std::endian::little, "the codecs assume a little-endian host");

/// Whether a file that starts with `head` is in the format.
using Recogniser = bool(std::string_view head);
/// Decodes a whole file. Errors state the cause; the caller adds the file's name.
using Decoder = Image(std::string_view bytes, const ReadLimits& limits);
/// Encodes a dense view whose shape and type the format can hold. The caller checks the stream.
using Encoder = void(std::ostream& out, ConstView image, int maxval);

Recogniser is_png, is_pnm, is_npy;
Decoder decode_png, decode_pnm, decode_npy, decode_text;
Encoder encode_png, encode_pnm, encode_ppm, encode_npy, encode_csv, encode_txt;

/// Refuses a shape that is empty or over the limit. Afterwards its size in bytes cannot overflow.
inline void check_claimed_shape(Shape shape, const ReadLimits& limits) {
  if (shape.rows <= 0 || shape.columns <= 0 || shape.channels <= 0) {
    fail("it is empty ({}x{}, {} channels)", shape.columns, shape.rows, shape.channels);
  }
  const std::int64_t limit = std::min(limits.max_samples, std::int64_t{1} << 56);
  if (shape.rows > limit / shape.columns / shape.channels) {
    fail("{}x{}x{} samples are over the limit of {}", shape.columns, shape.rows, shape.channels, limit);
  }
}

/// Refuses a header that claims more than the bytes after it can hold.
inline void check_bytes_present(std::string_view rest, std::int64_t needed) {
  if (std::ssize(rest) < needed) {
    fail("it is truncated: its header needs at least {} bytes of data, but {} follow", needed, rest.size());
  }
}

}  // namespace halokit::io
