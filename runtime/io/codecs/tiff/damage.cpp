#include "io/codecs/tiff/damage.h"

#include <zlib.h>

#include <array>
#include <vector>

#include "core/fail.h"
#include "io/metadata/directory.h"

namespace halokit::io {
namespace {

/// Whether the stream reaches its end, and has the right checksum there.
bool inflates_whole(std::string_view stored) {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  std::array<Bytef, 1 << 16> discarded;
  int status = Z_OK;
  while (status == Z_OK) {
    if (stream.avail_in == 0) {
      stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(stored.data()));
      stream.avail_in = std::min<std::size_t>(stored.size(), 1 << 30);
      stored.remove_prefix(stream.avail_in);
    }
    stream.next_out = discarded.data();
    stream.avail_out = discarded.size();
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END;
}

std::string_view without_last_zeros(std::string_view bytes) {
  return bytes.substr(0, bytes.find_last_not_of('\0') + 1);
}

/// Whether the zeros that a block ends with are only padding.
bool decodes_without_zeros(Libtiff& file, std::uint32_t index, std::string_view stored, std::size_t size) {
  constexpr std::size_t last_code = 2;
  std::string content(stored.substr(0, without_last_zeros(stored).size() + last_code));
  std::vector<std::uint8_t> samples(size);
  return TIFFReadFromUserBuffer(file, index, content.data(), std::ssize(content), samples.data(),
                                std::ssize(samples)) != 0;
}

}  // namespace

void check_block_is_whole(Libtiff& file, std::uint32_t index, std::span<const std::uint8_t> decoded) {
  constexpr std::array<char, 16> zeros{};
  const std::string_view bytes = file.bytes();
  const std::string_view stored =
      bytes.substr(std::min<std::uint64_t>(TIFFGetStrileOffset(file, index), bytes.size()),
                   TIFFGetStrileByteCount(file, index));
  const bool ends_in_zeros = stored.ends_with({zeros.data(), zeros.size()});
  bool is_whole = true;
  switch (file.tag<std::uint16_t>(TIFFTAG_COMPRESSION)) {
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
      // Without a predictor or a change of byte order, the checksum is that of the samples.
      is_whole = stored.ends_with(unsigned_bytes(adler32_z(1, decoded.data(), decoded.size()), 4, true)) ||
                 file.tag<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB || inflates_whole(stored);
      break;
    case COMPRESSION_LZW:
      is_whole =
          !ends_in_zeros || decoded.empty() || decodes_without_zeros(file, index, stored, decoded.size());
      break;
    case COMPRESSION_JPEG:
      is_whole = !ends_in_zeros || without_last_zeros(stored).ends_with("\xff\xd9");
      break;
    default: break;
  }
  if (!is_whole) fail("broken TIFF: strip or tile {} is damaged", index);
}

}  // namespace halokit::io
