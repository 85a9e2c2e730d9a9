#include <cmath>

#include "support.h"

namespace halokit::io::test {
namespace {

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                const std::string& fortran_order = "False", char version = 1) {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + fortran_order + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + data;
}

TEST_CASE("NPY types convert without loss, from either byte order") {
  const auto check_type = [](const std::string& type, const std::string& little_endian, DType dtype,
                             double value) {
    CAPTURE(type);
    check_image(read_bytes(npy("<" + type, "(1,)", little_endian)), {1, 1}, dtype, {value});
    check_image(read_bytes(npy(">" + type, "(1,)", {little_endian.rbegin(), little_endian.rend()})), {1, 1},
                dtype, {value});
  };
  check_type("b1", "\1", DType::uint8, 1);
  check_type("u1", "\xfe", DType::uint8, 254);
  check_type("i1", "\xfe", DType::int16, -2);
  check_type("u2", "\xfe\xff", DType::uint16, 65534);
  check_type("i2", "\xfe\xff", DType::int16, -2);
  check_type("u4", "\xfe\xff\xff\xff", DType::float64, 4294967294);
  check_type("i4", "\xfe\xff\xff\xff", DType::float64, -2);
  check_type("u8", "\0\0\0\0\0\0\0\x80"s, DType::float64, 0x1p63);
  check_type("i8", "\0\0\0\0\0\0\0\x80"s, DType::float64, -0x1p63);
  check_type("f2", "\0\xbe"s, DType::float32, -1.5);
  check_type("f2", "\1\0"s, DType::float32, 0x1p-24);
  check_type("f2", "\0\x7c"s, DType::float32, HUGE_VAL);
  check_type("f4", "\0\0\xc0\x3f"s, DType::float32, 1.5);
  check_type("f8", "\0\0\0\0\0\0\xf8\x3f"s, DType::float64, 1.5);
}

TEST_CASE("NPY shapes, orders and versions") {
  const std::string data = "\1\2\3\4\5\6\7\10";
  check_image(read_bytes(npy("|u1", "()", "\7")), {1, 1}, DType::uint8, {7});
  check_image(read_bytes(npy("|u1", "(8L,)", data)), {1, 8}, DType::uint8, {1, 2, 3, 4, 5, 6, 7, 8});
  check_image(read_bytes(npy("|u1", "(2, 4)", data, "True", 2)), {2, 4}, DType::uint8,
              {1, 3, 5, 7, 2, 4, 6, 8});
  check_image(read_bytes(npy("|u1", "(2, 2, 2)", data, "True", 3)), {2, 2, 2}, DType::uint8,
              {1, 5, 3, 7, 2, 6, 4, 8});
}

TEST_CASE("NPY output is what NumPy saves") {
  const Scratch scratch;
  const std::int16_t samples[] = {1, -2};
  write_image(scratch / "a.npy", view(samples, {2, 1}));
  const std::string header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 1), }";
  CHECK(bytes_of(scratch / "a.npy") ==
        "\x93NUMPY\1\0v\0"s + header + std::string(117 - header.size(), ' ') + "\n\1\0\xfe\xff"s);
}

TEST_CASE("Broken or unsuitable NPY is refused") {
  check_refused(npy("<f8", "(2,)", "").substr(0, 30), "truncated");
  check_refused(npy("<f8", "(40000, 50000)", "abc"), "truncated");
  check_refused(npy("<f8", "(4294967296, 4294967296)", ""), "over the limit");
  check_refused(npy("<f8", "(0, 3)", ""), "empty");
  check_refused(npy("<f8", "(-1,)", ""), "the shape is");
  check_refused(npy("|u1", "(1, 1, 1, 1)", "a"), "4 dimensions");
  check_refused(npy("|u1", "(1,)", "abc"), "2 bytes follow");
  check_refused(npy("<c8", "(1,)", "12345678"), "not a real number");
  check_refused(npy("|O", "(1,)", "a"), "not a real number");
  check_refused(npy("|u1", "(1,)", "a", "False", 4), "version 4");
}

}  // namespace
}  // namespace halokit::io::test
