#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

#include "halokit/view.h"

/// Arrays of any rank.
namespace halokit::nd {

using Extents = std::vector<std::int64_t>;

/// The strides of a row-major array with no padding.
inline Extents dense_strides(const Extents& shape) {
  Extents strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

/// A strided window on samples that someone else owns, with its axes in NumPy's order. Strides are in
/// samples, not bytes, and may be negative.
template <class Void>
struct BasicView {
  BasicView() = default;
  BasicView(Void* first, DType type, Extents extents, Extents steps, Memory place = Memory::host)
      : data(first), dtype(type), shape(std::move(extents)), strides(std::move(steps)), memory(place) {}

  /// An image is (rows, columns, channels), or (rows, columns) if it has one channel.
  template <class Other, class = std::enable_if_t<std::is_convertible_v<Other*, Void*>>>
  BasicView(const halokit::BasicView<Other>& image)
      : BasicView(image.data, image.dtype, {image.shape.rows, image.shape.columns, image.shape.channels},
                  {image.strides.row, image.strides.column, image.strides.channel}, image.memory) {
    if (image.shape.channels != 1) return;
    shape.pop_back();
    strides.pop_back();
  }

  /// A writable view can stand wherever a read-only one is wanted.
  template <class Other, class = std::enable_if_t<std::is_convertible_v<Other*, Void*>>>
  BasicView(const BasicView<Other>& other)
      : BasicView(other.data, other.dtype, other.shape, other.strides, other.memory) {}

  Void* data = nullptr;
  DType dtype = DType::float32;
  Extents shape;
  Extents strides;
  Memory memory = Memory::host;
};

using View = BasicView<void>;
using ConstView = BasicView<const void>;

/// A view of a dense row-major array; read-only if `T` is const.
template <class T>
auto view(T* data, const Extents& shape, Memory memory = Memory::host) {
  using Result = std::conditional_t<std::is_const_v<T>, ConstView, View>;
  return Result{data, dtype_of<T>(), shape, dense_strides(shape), memory};
}

/// The axes that an operation works along, such as {1, 2} for the rows and columns of a stack of images.
/// Every other axis is a batch. Negative numbers count from the last axis.
///
/// With none, an array is (columns), (rows, columns) or (..., rows, columns, channels). If that would make
/// over 4 channels it is refused, unless `channels_last` is set. But a kernel of three axes, or three values
/// of a size or a sigma, takes the last three axes, or with `channels_last` the three before the last.
struct Axes {
  Axes() = default;
  Axes(std::initializer_list<int> axes) : along(axes) {}

  std::vector<int> along;
  /// The last axis holds the channels of a pixel, not a batch. Channels are computed apart all the same, but
  /// those of an image share its opacity and its residual.
  bool channels_last = false;
};

}  // namespace halokit::nd
