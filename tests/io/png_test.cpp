#include "support.h"

namespace halokit::io::test {
namespace {

// Files are put together by hand, so that libpng is not checked against itself.
std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string chunk(const std::string& type, const std::string& data) {
  std::uint32_t crc = ~0U;
  for (const unsigned char byte : type + data) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xedb88320);
  }
  return big_endian(data.size()) + type + data + big_endian(~crc);
}

std::string zlib_stored(const std::string& data) {
  std::uint32_t sum = 1;
  std::uint32_t sum_of_sums = 0;
  for (const unsigned char byte : data) sum_of_sums += sum += byte;
  const auto size = static_cast<char>(data.size());
  return "\x78\1\1"s + size + '\0' + static_cast<char>(~size) + '\xff' + data +
         big_endian(sum_of_sums % 65521 << 16 | sum);
}

enum Colour : char { grey = 0, rgb = 2, palette = 3, grey_alpha = 4 };

std::string png(Shape shape, char depth, Colour colour, const std::string& scanlines,
                const std::string& chunks = "", char interlace = 0) {
  return "\x89PNG\r\n\x1a\n" +
         chunk("IHDR", big_endian(shape.columns) + big_endian(shape.rows) +
                           std::string{depth, colour, 0, 0, interlace}) +
         chunks + chunk("IDAT", zlib_stored(scanlines)) + chunk("IEND", "");
}

TEST_CASE("A PNG palette gives its colours, and a grey one a grey image") {
  const std::string indices = "\0\x18"s;
  const std::string greys = chunk("PLTE", "\xc8\xc8\xc8\x0a\x0a\x0a\x5a\x5a\x5a");
  const Image opaque = read_bytes(png({1, 3}, 2, palette, indices, greys));
  check_image(opaque, {1, 3}, DType::uint8, {200, 10, 90});
  CHECK_FALSE(opaque.has_alpha);

  const Image transparent = read_bytes(png({1, 3}, 2, palette, indices, greys + chunk("tRNS", "\xff\0"s)));
  check_image(transparent, {1, 3, 2}, DType::uint8, {200, 255, 10, 0, 90, 255});
  CHECK(transparent.has_alpha);

  check_image(read_bytes(png({1, 2}, 1, palette, "\0\x80"s, chunk("PLTE", "\1\2\3\4\5\6"))), {1, 2, 3},
              DType::uint8, {4, 5, 6, 1, 2, 3});
}

TEST_CASE("16-bit PNG keeps its counts, whatever its gamma") {
  const Image image =
      read_bytes(png({1, 4}, 16, grey, "\0\0\1\1\0\1\x2c\xff\xff"s, chunk("gAMA", big_endian(25000))));
  check_image(image, {1, 4}, DType::uint16, {1, 256, 300, 65535});
  const Scratch scratch;
  write_image(scratch / "out.png", image.pixels.view());
  check_image(read_image(scratch / "out.png"), {1, 4}, DType::uint16, {1, 256, 300, 65535});
}

TEST_CASE("PNG depths under 8 bits expand to 0..255") {
  check_image(read_bytes(png({1, 2}, 1, grey, "\0\x40"s)), {1, 2}, DType::uint8, {0, 255});
  check_image(read_bytes(png({1, 4}, 2, grey, "\0\x1b"s)), {1, 4}, DType::uint8, {0, 85, 170, 255});
  check_image(read_bytes(png({1, 2}, 4, grey, "\0\x1f"s)), {1, 2}, DType::uint8, {17, 255});
}

TEST_CASE("PNG transparency becomes a last channel") {
  check_image(read_bytes(png({1, 1}, 8, grey_alpha, "\0\7\3"s)), {1, 1, 2}, DType::uint8, {7, 3});
  check_image(read_bytes(png({1, 2}, 8, rgb, "\0\1\2\3\1\2\4"s, chunk("tRNS", "\0\1\0\2\0\3"s))), {1, 2, 4},
              DType::uint8, {1, 2, 3, 0, 1, 2, 4, 255});
}

TEST_CASE("Interlaced PNG is put in order") {
  check_image(read_bytes(png({2, 3}, 8, grey, "\0\1\0\3\0\2\0\4\5\6"s, "", 1)), {2, 3}, DType::uint8,
              {1, 2, 3, 4, 5, 6});
}

TEST_CASE("Broken PNG is refused") {
  std::string good = png({1, 2}, 8, grey, "\0\1\2"s);
  check_refused(good.substr(0, 20), "truncated");
  check_refused(good.substr(0, good.size() - 20), "truncated");
  check_refused(good, "over the limit of 1", {.max_samples = 1});
  check_refused(png({40000, 50000}, 8, grey, "\0"s), "truncated");
  check_refused(png({2000000000, 2000000000}, 8, rgb, "\0"s), "over the limit");
  check_refused(png({1, 1}, 8, palette, "\0\1"s, chunk("PLTE", "abc")), "outside its palette");
  good[good.size() - 21] = 9;
  check_refused(good, "broken PNG");
}

}  // namespace
}  // namespace halokit::io::test
