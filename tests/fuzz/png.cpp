#include <zlib.h>

#include "io/metadata/directory.h"
#include "target.h"

void halokit::io::fuzz::parse(std::string_view bytes) {
  if (!is_png(bytes)) return;
  // With the right checksums, changes reach the chunks' contents.
  std::string mended(bytes);
  for (std::size_t chunk = 8; chunk + 12 <= bytes.size();) {
    const std::size_t size = unsigned_value(bytes.substr(chunk, 4), true);
    if (size > bytes.size() - chunk - 12) break;
    const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(&bytes[chunk + 4]), size + 4);
    mended.replace(chunk + 8 + size, 4, unsigned_bytes(checksum, 4, true));
    chunk += size + 12;
  }
  check_round_trip(decode_png(mended, limits), encode_png, decode_png);
}
