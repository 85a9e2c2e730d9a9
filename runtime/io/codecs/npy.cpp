#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <ostream>
#include <string>
#include <vector>

#include "io/codec.h"
#include "io/messages.h"

namespace halokit::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

struct Layout {
  Shape shape;
  Strides strides;
  bool big_endian = false;
};

struct Bool {
  std::uint8_t byte;
  explicit operator std::uint8_t() const { return byte != 0 ? 1 : 0; }
};

struct Float16 {
  std::uint16_t bits;
  explicit operator float() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    const float sign = (bits >> 15) != 0 ? -1 : 1;
    if (exponent == 31) return fraction == 0 ? sign * HUGE_VALF : NAN;
    return sign * std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024),
                             std::max(exponent, 1) - 25);
  }
};

template <class Stored, class Sample>
Array load(std::string_view data, const Layout& layout) {
  const auto [shape, strides, big_endian] = layout;
  const std::int64_t size = shape.samples() * std::int64_t{sizeof(Stored)};
  check_bytes_present(data, size);
  if (std::ssize(data) > size)
    fail("{} bytes follow its array; save one array in a file", std::ssize(data) - size);
  Array array(shape, dtype_of<Sample>());
  if (std::is_same_v<Stored, Sample> && !big_endian && strides == dense_strides(shape)) {
    std::memcpy(array.data(), data.data(), size);
    return array;
  }
  auto* next = static_cast<Sample*>(array.data());
  for (std::int64_t y = 0; y < shape.rows; ++y) {
    for (std::int64_t x = 0; x < shape.columns; ++x) {
      for (std::int64_t c = 0; c < shape.channels; ++c) {
        const std::int64_t index = y * strides.row + x * strides.column + c * strides.channel;
        std::array<char, sizeof(Stored)> raw;
        std::memcpy(raw.data(), data.data() + index * raw.size(), raw.size());
        if (big_endian) std::reverse(raw.begin(), raw.end());
        *next++ = static_cast<Sample>(
            std::bit_cast<Stored>(raw));  // NOLINT(bugprone-signed-char-misuse): int8 is signed.
      }
    }
  }
  return array;
}

Array load_as(std::string_view type, std::string_view data, const Layout& layout) {
  if (type == "b1") return load<Bool, std::uint8_t>(data, layout);
  if (type == "u1") return load<std::uint8_t, std::uint8_t>(data, layout);
  if (type == "u2") return load<std::uint16_t, std::uint16_t>(data, layout);
  if (type == "u4") return load<std::uint32_t, double>(data, layout);
  if (type == "u8") return load<std::uint64_t, double>(data, layout);
  if (type == "i1") return load<std::int8_t, std::int16_t>(data, layout);
  if (type == "i2") return load<std::int16_t, std::int16_t>(data, layout);
  if (type == "i4") return load<std::int32_t, double>(data, layout);
  if (type == "i8") return load<std::int64_t, double>(data, layout);
  if (type == "f2") return load<Float16, float>(data, layout);
  if (type == "f4") return load<float, float>(data, layout);
  if (type == "f8") return load<double, double>(data, layout);
  if (type == "f16" && sizeof(long double) == 16) return load<long double, double>(data, layout);
  fail("its NPY type {} is not a real number type", excerpt(type));
}

std::string_view take(std::string_view& rest, std::size_t count) {
  if (rest.size() < count) fail("it is truncated in its NPY header");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

std::string_view take_header(std::string_view& rest) {
  const int version = static_cast<std::uint8_t>(take(rest, magic.size() + 2)[magic.size()]);
  if (version < 1 || version > 3) fail("NPY version {} is not supported, only 1 to 3", version);
  const std::string_view length_bytes = take(rest, version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  return take(rest, length);
}

/// The header's dictionary without spaces and with one kind of quote, as writers differ in both.
std::string compact(std::string_view header) {
  std::string result(header);
  std::erase(result, ' ');
  std::replace(result.begin(), result.end(), '"', '\'');
  return result;
}

/// What lies between `opening` and the next of `closers`.
std::string_view field(std::string_view header, std::string_view opening, std::string_view closers) {
  const std::size_t start = header.find(opening);
  const std::size_t end =
      start == std::string_view::npos ? start : header.find_first_of(closers, start + opening.size());
  if (end == std::string_view::npos) fail("broken NPY header: {} is missing or unfinished", excerpt(opening));
  return header.substr(0, end).substr(start + opening.size());
}

Shape parse_shape(std::string_view tuple) {
  std::vector<std::int64_t> sizes;
  for (std::string_view rest = tuple; !rest.empty();) {
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), sizes.emplace_back());
    if (error != std::errc{} || sizes.back() < 0) fail("broken NPY header: the shape is {}", excerpt(tuple));
    rest.remove_prefix(end - rest.data());
    if (rest.starts_with('L')) rest.remove_prefix(1);  // Python 2's long integers.
    if (rest.starts_with(',')) rest.remove_prefix(1);
  }
  if (sizes.size() > 3) fail("its array has {} dimensions, but an image has at most 3", sizes.size());
  while (sizes.size() < 2) sizes.insert(sizes.begin(), 1);
  return {sizes[0], sizes[1], sizes.size() == 3 ? sizes[2] : 1};
}

}  // namespace

bool is_npy(std::string_view head) { return head.starts_with(magic); }

Image decode_npy(std::string_view bytes, const ReadLimits& limits) {
  const std::string header = compact(take_header(bytes));
  if (header.find("'descr':[") != std::string::npos) fail("it holds a structured array; save a plain one");
  std::string_view type = field(header, "'descr':'", "'");
  const bool big_endian = type.starts_with('>');
  if (type.find_first_of("<>|=") == 0) type.remove_prefix(1);
  const std::string_view fortran_order = field(header, "'fortran_order':", ",}");
  if (fortran_order != "True" && fortran_order != "False") {
    fail("broken NPY header: fortran_order is {}", excerpt(fortran_order));
  }
  const Shape shape = parse_shape(field(header, "'shape':(", ")"));
  check_claimed_shape(shape, limits);
  const Strides strides =
      fortran_order == "True" ? Strides{1, shape.rows, shape.rows * shape.columns} : dense_strides(shape);
  return {load_as(type, bytes, {shape, strides, big_endian})};
}

void encode_npy(std::ostream& out, ConstView image, int /*maxval*/) {
  const Shape shape = image.shape;
  const std::int64_t sample_bytes = size_of(image.dtype);
  const char kind = name_of(image.dtype).front();  // NumPy's names start with its kind codes.
  const std::string dictionary =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}, {}{}), }}",
                  sample_bytes == 1 ? '|' : '<', kind, sample_bytes, shape.rows, shape.columns,
                  shape.channels == 1 ? "" : fmt::format(", {}", shape.channels));
  constexpr char header_length = 118;  // Fits any shape that fits memory, and aligns the data to 128 bytes.
  out << magic << '\1' << '\0' << header_length << '\0'
      << fmt::format("{:{}}\n", dictionary, header_length - 1);
  out.write(static_cast<const char*>(image.data), shape.samples() * sample_bytes);
}

}  // namespace halokit::io
