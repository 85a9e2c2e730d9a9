#include "support.h"

namespace halokit::io::test {

TEST_CASE("16-bit PGM keeps raw counts and its maxval, though its data starts like newlines") {
  const std::string data = "\n\n\0\1\1\0\x0f\xff"s;
  const Image image = read_bytes("P5\n# note\n4 1\n4095\n" + data);
  check_image(image, {1, 4}, DType::uint16, {2570, 1, 256, 4095});
  REQUIRE(image.maxval == 4095);
  const Scratch scratch;
  write_image(scratch / "out.pgm", image.pixels.view(), {.dtype = {}, .maxval = image.maxval});
  CHECK(bytes_of(scratch / "out.pgm") == "P5\n4 1\n4095\n" + data);
}

TEST_CASE("Plain and raw PNM agree") {
  for (const std::string& bytes : {"P1 3 2 101\n0 1 0"s, "P4\n3 2\n\xbf\x40"s}) {
    check_image(read_bytes(bytes), {2, 3}, DType::uint8, {0, 255, 0, 255, 0, 255});
  }
  for (const std::string& bytes :
       {"P2#a\n2#b\n1 15\n10 #c\n13\n"s, "P5 2 1 15\n\n\r"s, "P5\r\n2 1\r\n15\r\n\n\r"s, "P5\r2 1\r15\r\n\r"s,
        "P5 2 1 15#c\n\n\r\n"s}) {
    check_image(read_bytes(bytes), {1, 2}, DType::uint8, {10, 13});
  }
  for (const std::string& bytes : {"P3 1 1 300 1 2 300"s, "P6 1 1 300\n\0\1\0\2\1\x2c"s}) {
    check_image(read_bytes(bytes), {1, 1, 3}, DType::uint16, {1, 2, 300});
  }
}

TEST_CASE("Broken PNM is refused") {
  check_refused("P5 2 2 255\nabc", "truncated");
  check_refused("P2 2 2 255\n100 200 30", "truncated");
  check_refused("P5 2", "the height is missing");
  check_refused("P5 50000 40000 255\nabc", "truncated");
  check_refused("P6 4294967296 4294967296 255\nabc", "over the limit");
  check_refused("P5 0 2 255\n", "empty");
  check_refused("P5 -1 2 255\n", "expected the width");
  check_refused("P5 1 1 65536\nab", "maxval 65536");
  check_refused("P2 1 1 15 16", "above its maxval");
  check_refused("P2 2 1 15 1 x", "expected a sample");
  check_refused("P5 1 1 255\naP5 1 1 255\nb", "more than one image");
  check_refused("P5 2 1 255\nabcd", "2 bytes more");
}

TEST_CASE("PNM output uses maxval only where it fits the depth") {
  const Scratch scratch;
  const std::uint8_t samples[] = {3, 200};
  const auto written = [&](const std::string& name, const WriteOptions& options, std::int64_t clipped) {
    CHECK(write_image(scratch / name, view(samples, {1, 2}), options).clipped == clipped);
    return bytes_of(scratch / name);
  };
  CHECK(written("a.pgm", {DType::uint8, 15}, 1) == "P5\n2 1\n15\n\3\x0f");
  CHECK(written("a.pnm", {DType::uint8, 4095}, 0) == "P5\n2 1\n255\n\3\xc8");
  CHECK(written("a.pgm", {DType::uint16, 255}, 0) == "P5\n2 1\n65535\n\0\3\0\xc8"s);
  CHECK(written("a.pgm", {DType::uint16, 4095, true}, 0) == "P5\n2 1\n4095\n\0\0\x0f\xff"s);
  CHECK(written("a.ppm", {}, 0) == "P6\n2 1\n255\n\3\3\3\xc8\xc8\xc8");
}

}  // namespace halokit::io::test
