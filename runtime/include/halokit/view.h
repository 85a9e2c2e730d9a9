#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace halokit {

enum class DType { uint8, uint16, int16, float32, float64 };

/// Where a view's samples live. `cuda` is device memory of a primary context (cudart, CuPy, PyTorch).
enum class Memory { host, cuda };

/// Bytes per sample.
constexpr std::int64_t size_of(DType dtype) {
  switch (dtype) {
    case DType::uint8: return 1;
    case DType::uint16:
    case DType::int16: return 2;
    case DType::float32: return 4;
    case DType::float64: break;
  }
  return 8;
}

/// NumPy's name for the type.
constexpr std::string_view name_of(DType dtype) {
  switch (dtype) {
    case DType::uint8: return "uint8";
    case DType::uint16: return "uint16";
    case DType::int16: return "int16";
    case DType::float32: return "float32";
    case DType::float64: break;
  }
  return "float64";
}

template <class T>
constexpr DType dtype_of() {
  using Sample = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Sample, std::uint8_t>) {
    return DType::uint8;
  } else if constexpr (std::is_same_v<Sample, std::uint16_t>) {
    return DType::uint16;
  } else if constexpr (std::is_same_v<Sample, std::int16_t>) {
    return DType::int16;
  } else if constexpr (std::is_same_v<Sample, float>) {
    return DType::float32;
  } else {
    static_assert(std::is_same_v<Sample, double>, "halokit takes uint8, uint16, int16, float and double");
    return DType::float64;
  }
}

struct Shape {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t channels = 1;

  [[nodiscard]] constexpr std::int64_t samples() const { return rows * columns * channels; }
  constexpr bool operator==(const Shape& other) const {
    return rows == other.rows && columns == other.columns && channels == other.channels;
  }
  constexpr bool operator!=(const Shape& other) const { return !(*this == other); }
};

/// Distances between neighbours, in samples, not bytes. A negative stride flips its axis, and 0 repeats
/// the first sample along it.
struct Strides {
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t channel = 0;

  constexpr bool operator==(const Strides& other) const {
    return row == other.row && column == other.column && channel == other.channel;
  }
  constexpr bool operator!=(const Strides& other) const { return !(*this == other); }
};

/// The strides of a row-major array with interleaved channels and no padding.
constexpr Strides dense_strides(Shape shape) { return {shape.columns * shape.channels, shape.channels, 1}; }

/// A strided window on samples that someone else owns. `data` points at row 0, column 0, channel 0.
template <class Void>
struct BasicView {
  Void* data = nullptr;
  DType dtype = DType::float32;
  Shape shape;
  Strides strides = shape.samples() > 0 ? dense_strides(shape) : Strides();  ///< Dense, if left out.
  Memory memory = Memory::host;

  /// A writable view can stand wherever a read-only one is wanted.
  template <class Other,
            class = std::enable_if_t<std::is_same_v<Other, const void> && !std::is_const_v<Void>>>
  operator BasicView<Other>() const {
    return {data, dtype, shape, strides, memory};
  }
};

using View = BasicView<void>;
using ConstView = BasicView<const void>;

/// A view of a dense row-major array; read-only if `T` is const.
template <class T>
auto view(T* data, Shape shape, Memory memory = Memory::host) {
  using Result = std::conditional_t<std::is_const_v<T>, ConstView, View>;
  return Result{data, dtype_of<T>(), shape, dense_strides(shape), memory};
}

}  // namespace halokit
