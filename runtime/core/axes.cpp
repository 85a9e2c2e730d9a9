#include <algorithm>

#include <fmt/ranges.h>
#include "core/axes.h"
#include "core/fail.h"
#include "core/views.h"

namespace halokit {

namespace {

/// Pictures have at most red, green, blue and alpha.
constexpr std::int64_t max_likely_channels = 4;

std::int64_t value_along(const nd::Extents& values, std::optional<int> axis, std::int64_t otherwise) {
  return axis ? values[*axis] : otherwise;
}

bool is_empty(const nd::ConstView& array) { return std::ranges::count(array.shape, 0) > 0; }

}  // namespace

Shape ItemAxes::item_shape(const nd::Extents& array) const {
  return {value_along(array, rows, 1), array[columns], value_along(array, channels, 1)};
}

nd::Extents ItemAxes::with_item_shape(nd::Extents array, Shape item) const {
  array[columns] = item.columns;
  if (channels) array[*channels] = item.channels;
  if (rows) array[*rows] = item.rows;
  // A lone row, such as one signal under a bank of filters, gains an axis when it becomes several.
  if (!rows && item.rows > 1) array.insert(array.begin() + columns, item.rows);
  return array;
}

std::int64_t ItemAxes::count(const nd::Extents& array) const {
  std::int64_t items = 1;
  for (int axis = 0; axis < std::ssize(array); ++axis) items *= has(axis) ? 1 : array[axis];
  return items;
}

std::int64_t ItemAxes::run_length(std::span<const nd::ConstView> arrays) const {
  const nd::Extents& shape = arrays.front().shape;
  std::int64_t length = 1;
  int innermost = 0;
  for (auto axis = static_cast<int>(shape.size()); axis-- > 0;) {
    if (has(axis) || shape[axis] == 1) continue;
    if (length == 1) innermost = axis;
    const auto continues = [&](const nd::ConstView& array) {
      return array.strides[axis] == length * array.strides[innermost] &&
             std::abs(array.strides[innermost]) <= max_extent;
    };
    if (!std::ranges::all_of(arrays, continues)) break;
    length *= shape[axis];
  }
  return length;
}

ConstView ItemAxes::item_of(const void* data, DType dtype, const nd::Extents& shape,
                            const nd::Extents& strides, std::int64_t index) const {
  ConstView view{data, dtype, item_shape(shape), {}};
  // The stride of an axis of one sample is arbitrary, so it gets the dense one.
  const Strides dense = dense_strides(view.shape);
  view.strides = {view.shape.rows > 1 ? strides[*rows] : dense.row,
                  view.shape.columns > 1 ? strides[columns] : dense.column,
                  view.shape.channels > 1 ? strides[*channels] : dense.channel};
  for (int axis = static_cast<int>(shape.size()) - 1; axis >= 0 && index > 0; --axis) {
    if (has(axis)) continue;
    view = shifted(view, index % shape[axis] * strides[axis]);
    index /= shape[axis];
  }
  return view;
}

int axis_index(const nd::Extents& array, int axis) {
  const auto rank = static_cast<int>(array.size());
  if (axis < -rank || axis >= rank)
    fail("there is no axis {} in an array of shape ({})", axis, fmt::join(array, ", "));
  return axis < 0 ? axis + rank : axis;
}

bool has_doubtful_channels(const nd::Extents& array) {
  return array.size() > 2 && array.back() > max_likely_channels;
}

ItemAxes item_axes(const nd::Extents& array, const nd::Axes& axes, int fewest, int most) {
  const int last = axis_index(array, -1);
  if (axes.along.empty()) {
    if (last < 2) return {last == 1 ? std::optional(0) : std::nullopt, last};
    if (!axes.channels_last && has_doubtful_channels(array)) {
      fail("an array of shape ({}) would have {} channels: name its axes, or set channels_last",
           fmt::join(array, ", "), array.back());
    }
    return {last - 2, last - 1, last};
  }

  const auto named = static_cast<int>(axes.along.size());
  if (named < fewest || named > most) {
    fail("axes must name {} axes, not ({})",
         fewest == most ? fmt::format("{}", most) : fmt::format("{} to {}", fewest, most),
         fmt::join(axes.along, ", "));
  }
  std::vector<int> along;
  for (const int axis : axes.along) {
    const int index = axis_index(array, axis);
    if (std::ranges::count(along, index) > 0)
      fail("axes ({}) name an axis twice", fmt::join(axes.along, ", "));
    along.push_back(index);
  }
  ItemAxes item = named == 1 ? ItemAxes{{}, along[0]} : ItemAxes{along[0], along[1]};
  if (named == 3) item.channels = along[2];
  if (axes.channels_last && last > 1) {
    if (item.has(last) || item.channels) fail("the last axis holds channels, so it cannot be among the axes");
    item.channels = last;
  }
  return item;
}

ItemAxes item_axes(const nd::ConstView& array, std::string_view what, const nd::Axes& axes, int fewest,
                   int most) {
  check_array(array, what);
  return item_axes(array.shape, axes, fewest, most);
}

std::vector<int> axes_along(const nd::Extents& array, const nd::Axes& axes, int count) {
  nd::Axes named;
  named.along = axes.along;
  const auto end = static_cast<int>(array.size()) - (axes.channels_last ? 1 : 0);
  if (named.along.empty() && end < count) {
    fail("it works along {} axes here, but an array of shape ({}) has {}{}", count, fmt::join(array, ", "),
         end, axes.channels_last ? " besides its channels" : "");
  }
  for (int axis = end - count; axes.along.empty() && axis < end; ++axis) named.along.push_back(axis);
  if (item_axes(array, named, count, count).has(end))
    fail("the last axis holds channels, so it cannot be among the axes");
  for (int& axis : named.along) axis = axis_index(array, axis);
  return named.along;
}

std::vector<int> filter_axes(const nd::ConstView& array, const nd::Axes& axes, std::size_t values) {
  check_array(array, "image");
  if (axes.along.size() == 3 || (axes.along.empty() && values == 3)) return axes_along(array.shape, axes, 3);
  const ItemAxes item = item_axes(array.shape, axes, 1, 3);
  return item.rows ? std::vector{*item.rows, item.columns} : std::vector{item.columns};
}

void check_array(const nd::ConstView& array, std::string_view what) {
  if (array.shape.empty()) fail("the {} has no axes", what);
  if (array.strides.size() != array.shape.size())
    fail("the {} has {} axes, but {} strides", what, array.shape.size(), array.strides.size());
  std::int64_t samples = 1;
  for (const std::int64_t extent : array.shape) {
    if (extent < 0 || __builtin_mul_overflow(samples, extent, &samples) || samples > std::int64_t{1} << 58)
      fail("the {} cannot have the shape ({})", what, fmt::join(array.shape, ", "));
  }
}

void check_output_array(const nd::View& out, const nd::Extents& expected) {
  check_array(out, "output");
  if (out.shape != expected)
    fail("the output has the shape ({}), but must have ({})", fmt::join(out.shape, ", "),
         fmt::join(expected, ", "));
  std::vector<Axis> axes;
  for (std::size_t axis = 0; axis < out.shape.size(); ++axis)
    axes.push_back({out.shape[axis], out.strides[axis]});
  if (!is_empty(out) && !samples_lie_apart(axes))
    fail("the output's strides ({}) make its samples overlap", fmt::join(out.strides, ", "));
}

bool arrays_overlap(const nd::ConstView& a, const nd::ConstView& b) {
  const auto range_of = [](const nd::ConstView& array) {
    ConstView range{array.data, array.dtype, {1, 1}, {0, 1, 1}, array.memory};
    for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
      const std::int64_t reach = (array.shape[axis] - 1) * array.strides[axis];
      range = shifted(range, std::min<std::int64_t>(reach, 0));
      range.shape.columns += std::abs(reach);
    }
    return ConstBatch(range);
  };
  return !is_empty(a) && !is_empty(b) && overlap(range_of(a), range_of(b));
}

}  // namespace halokit
