#pragma once

#include <optional>
#include <string_view>

#include "core/fail.h"
#include "core/views.h"
#include "halokit/nd_view.h"

namespace halokit {

/// The axes of an array that make up one item, each as an index from 0. All others are its batch.
struct ItemAxes {
  std::optional<int> rows;  ///< Without this axis an item has one row, and likewise one channel.
  int columns = 0;
  std::optional<int> channels = {};

  [[nodiscard]] bool has(int axis) const { return axis == rows || axis == columns || axis == channels; }
  [[nodiscard]] Shape item_shape(const nd::Extents& array) const;
  /// The shape of an array like `array` whose items have another shape.
  [[nodiscard]] nd::Extents with_item_shape(nd::Extents array, Shape item) const;
  /// The number of items.
  [[nodiscard]] std::int64_t count(const nd::Extents& array) const;

  /// Item `index`, counted in row-major order.
  template <class Void>
  [[nodiscard]] BasicView<Void> item(const nd::BasicView<Void>& array, std::int64_t index = 0) const {
    const ConstView found = item_of(array.data, array.dtype, array.shape, array.strides, index);
    return {const_cast<Void*>(found.data), array.dtype, found.shape, found.strides, array.memory};
  }

  /// The items that follow each other in row-major order at even spacing, in each of these arrays. They
  /// divide the number of items.
  [[nodiscard]] std::int64_t run_length(std::span<const nd::ConstView> arrays) const;

  /// That many items from `index` on, which lie within one such run.
  template <class Void>
  [[nodiscard]] BasicBatch<Void> items(const nd::BasicView<Void>& array, std::int64_t index,
                                       std::int64_t count) const {
    const auto address = [&](std::int64_t which) {
      return static_cast<const char*>(item(array, which).data);
    };
    return {item(array, index), count,
            count > 1 ? (address(index + 1) - address(index)) / size_of(array.dtype) : 0};
  }

 private:
  [[nodiscard]] ConstView item_of(const void* data, DType dtype, const nd::Extents& shape,
                                  const nd::Extents& strides, std::int64_t index) const;
};

/// The rule of `nd::Axes`, for an operation that works along `fewest` to `most` axes. Of three, the last
/// takes the place of the channels. Throws for axes that the array lacks or that repeat, and for a guess that
/// is likely wrong.
ItemAxes item_axes(const nd::Extents& array, const nd::Axes& axes, int fewest = 2, int most = 2);

/// The same for a view, which is checked first. `what` names it.
ItemAxes item_axes(const nd::ConstView& array, std::string_view what, const nd::Axes& axes, int fewest = 2,
                   int most = 2);

/// The `count` axes that an operation works along, each as an index from 0: those that are named, or else the
/// last, before any channels. Throws as `item_axes` does.
std::vector<int> axes_along(const nd::Extents& array, const nd::Axes& axes, int count);

/// The same for a filter of one to three axes. Its options have up to so many `values` for them.
std::vector<int> filter_axes(const nd::ConstView& array, const nd::Axes& axes, std::size_t values);

/// The value that an option has for one of `axes` axes.
template <class Value>
Value for_axis(const std::vector<Value>& values, std::string_view name, int axis, int axes) {
  if (values.size() != 1 && std::ssize(values) != axes) {
    fail("{} has {} values, but must have one{}", name, values.size(),
         axes == 1 ? " for its one axis"
                   : fmt::format(", or one for each of the {} axes", axes == 2 ? "two" : "three"));
  }
  return values[values.size() == 1 ? 0 : axis];
}

/// Whether that rule, given no axes, would take over 4 channels from the last axis.
bool has_doubtful_channels(const nd::Extents& array);

/// An axis as an index from 0. Throws if the array lacks it.
int axis_index(const nd::Extents& array, int axis);

/// Throws unless `array` is a valid view. Its extents may be 0. `what` names it.
void check_array(const nd::ConstView& array, std::string_view what);
/// The same for an output, which must have that shape and no two samples in one place.
void check_output_array(const nd::View& out, const nd::Extents& expected);

/// Whether the address ranges of the two meet.
bool arrays_overlap(const nd::ConstView& a, const nd::ConstView& b);

}  // namespace halokit
