#include "io/codecs/stored_samples.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "io/messages.h"

namespace halokit::io {
namespace {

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
Array gather_as(const char* data, const StoredSamples& stored) {
  const auto [type, shape, strides, big_endian] = stored;
  Array array(shape, dtype_of<Sample>());
  if (std::is_same_v<Stored, Sample> && !big_endian && strides == dense_strides(shape)) {
    std::memcpy(array.data(), data, shape.samples() * sizeof(Sample));
    return array;
  }
  auto* next = static_cast<Sample*>(array.data());
  for (std::int64_t y = 0; y < shape.rows; ++y) {
    for (std::int64_t x = 0; x < shape.columns; ++x) {
      for (std::int64_t c = 0; c < shape.channels; ++c) {
        const std::int64_t index = y * strides.row + x * strides.column + c * strides.channel;
        std::array<char, sizeof(Stored)> raw;
        std::memcpy(raw.data(), data + index * std::ssize(raw), raw.size());
        if (big_endian) std::reverse(raw.begin(), raw.end());
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is signed.
        *next++ = static_cast<Sample>(std::bit_cast<Stored>(raw));
      }
    }
  }
  return array;
}

struct StoredType {
  std::string_view name;
  std::int64_t size;
  Array (*gather)(const char*, const StoredSamples&);
};

template <class Stored, class Sample = Stored>
constexpr StoredType stored_type(std::string_view name) {
  return {name, sizeof(Stored), gather_as<Stored, Sample>};
}

const StoredType& find_type(std::string_view name) {
  static constexpr std::array types{
      stored_type<Bool, std::uint8_t>("b1"),
      stored_type<std::uint8_t>("u1"),
      stored_type<std::uint16_t>("u2"),
      stored_type<std::uint32_t, double>("u4"),
      stored_type<std::uint64_t, double>("u8"),
      stored_type<std::int8_t, std::int16_t>("i1"),
      stored_type<std::int16_t>("i2"),
      stored_type<std::int32_t, double>("i4"),
      stored_type<std::int64_t, double>("i8"),
      stored_type<Float16, float>("f2"),
      stored_type<float>("f4"),
      stored_type<double>("f8"),
      stored_type<long double, double>(sizeof(long double) == 16 ? "f16" : "f8")};
  for (const StoredType& type : types) {
    if (type.name == name) return type;
  }
  fail("its type {} is not a real number type", excerpt(name));
}

}  // namespace

// NumPy's names start with its kind codes.
std::string stored_type_of(DType dtype) {
  return fmt::format("{}{}", name_of(dtype).front(), size_of(dtype));
}

std::int64_t size_of_stored(std::string_view type) { return find_type(type).size; }

Array gather(const void* data, const StoredSamples& stored) {
  return find_type(stored.type).gather(static_cast<const char*>(data), stored);
}

}  // namespace halokit::io
