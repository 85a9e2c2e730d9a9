#pragma once

#include <cstdint>

#include "halokit/view.h"

namespace halokit {

/// Calls `visitor` with a zero of the C++ type that `dtype` names.
template <class Visitor>
decltype(auto) visit_dtype(DType dtype, Visitor&& visitor) {
  switch (dtype) {
    case DType::uint8: return visitor(std::uint8_t{});
    case DType::uint16: return visitor(std::uint16_t{});
    case DType::int16: return visitor(std::int16_t{});
    case DType::float32: return visitor(float{});
    case DType::float64: break;
  }
  return visitor(double{});
}

constexpr bool is_float(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }

}  // namespace halokit
