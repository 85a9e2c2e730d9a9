#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string_view>

#include "core/fail.h"
#include "halokit/io.h"
#include "io/metadata/metadata.h"

namespace halokit::io {

static_assert(std::endian::native == std::endian::little, "the codecs assume a little-endian host");

/// Whether a file that starts with `head` is in the format.
using Recogniser = bool(std::string_view head);
/// Decodes a whole file. Errors state the cause; the caller adds the file's name.
using Decoder = Image(std::string_view bytes, const ReadLimits& limits);

/// The pages or frames of one file. It refers to the file's bytes. `read` may be called from several threads.
struct Stack {
  std::int64_t size = 0;
  std::function<Image(std::int64_t)> read;
  std::vector<PageAxis> axes = {};  ///< As in `FrameFile`, as is the next.
  std::string doubt = {};
};

/// Gives back the memory of the bytes that were looked at so far. They stay readable.
using Release = std::function<void()>;
using StackOpener = Stack(std::string_view bytes, const ReadLimits& limits, const Release& release);

struct Encoding {
  int maxval = 0;
  const WriteOptions& options;
  Metadata& metadata;  ///< An encoder takes out what it writes, as it does of the next.
  std::optional<double>& no_data;
};

/// Encodes a dense view whose shape and type the format can hold. The caller checks the stream.
using Encoder = void(std::ostream& out, ConstView image, const Encoding& encoding);

Recogniser is_png, is_pnm, is_npy, is_tiff, is_jpeg, is_bmp;
Decoder decode_png, decode_pnm, decode_npy, decode_tiff, decode_jpeg, decode_bmp, decode_text;
StackOpener open_npy, open_tiff;
Encoder encode_png, encode_pnm, encode_ppm, encode_jpeg, encode_npy, encode_csv, encode_txt;

constexpr int best_deflate_ratio = 1032;

/// Refuses a shape that is empty or over the limit. Afterwards its size in bytes cannot overflow.
inline void check_claimed_shape(Shape shape, const ReadLimits& limits) {
  if (shape.rows <= 0 || shape.columns <= 0 || shape.channels <= 0) {
    fail("it is empty ({}x{}, {} channels)", shape.columns, shape.rows, shape.channels);
  }
  const std::int64_t limit = std::min(limits.max_samples, std::int64_t{1} << 56);
  if (shape.rows > limit / shape.columns / shape.channels) {
    fail("{}x{}x{} samples are over the limit of {}; --max-samples raises it", shape.columns, shape.rows,
         shape.channels, limit);
  }
  if (shape.channels > limits.max_channels) {
    fail("{} channels are over the limit of {}; --max-channels raises it", shape.channels,
         limits.max_channels);
  }
}

/// Refuses a header that claims more than the bytes after it can hold.
inline void check_bytes_present(std::string_view rest, std::int64_t needed) {
  if (std::ssize(rest) < needed) {
    fail("it is truncated: its header needs at least {} bytes of data, but {} follow", needed, rest.size());
  }
}

}  // namespace halokit::io
