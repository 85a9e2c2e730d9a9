#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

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

/// The type that sums are taken in.
constexpr DType sum_type(DType in, DType out = DType::float32) {
  return in == DType::float64 || out == DType::float64 ? DType::float64 : DType::float32;
}

/// `value` as a sample of `dtype` holds it.
inline double as_sample(double value, DType dtype) {
  return visit_dtype(dtype, [&]<class Sample>(Sample) -> double {
    using Limits = std::numeric_limits<Sample>;
    if (!Limits::is_integer) return value;
    return std::isnan(value) ? 0 : std::clamp<double>(std::nearbyint(value), Limits::min(), Limits::max());
  });
}

/// Calls `test(sample)` for one channel of a host view, row by row, until it returns false.
template <class Test>
bool all_samples(const ConstView& view, Test&& test) {
  return visit_dtype(view.dtype, [&]<class Sample>(Sample) {
    for (std::int64_t y = 0; y < view.shape.rows; ++y) {
      const Sample* const row = static_cast<const Sample*>(view.data) + y * view.strides.row;
      for (std::int64_t x = 0; x < view.shape.columns; ++x) {
        if (!test(static_cast<double>(row[x * view.strides.column]))) return false;
      }
    }
    return true;
  });
}

}  // namespace halokit
