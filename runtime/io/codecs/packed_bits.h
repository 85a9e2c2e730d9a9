#pragma once

#include <cstdint>

namespace halokit::io {

/// Value `index` of a run of `bits`-bit values, at most 32, packed with the highest bit first.
inline std::uint32_t packed_value(const std::uint8_t* bytes, std::int64_t index, int bits) {
  const std::int64_t end = (index + 1) * bits;
  std::uint64_t window = 0;
  for (std::int64_t byte = index * bits / 8; byte * 8 < end; ++byte) window = window << 8 | bytes[byte];
  return (window >> (-end & 7)) & ((std::uint64_t{1} << bits) - 1);
}

}  // namespace halokit::io
