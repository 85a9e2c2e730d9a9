#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "halokit/view.h"

namespace halokit {

/// The most rows, or samples in a row, that a view may have. Coordinates inside kernels are 32 bits wide.
constexpr std::int64_t max_extent = (std::int64_t{1} << 30) - 1;

constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr std::int64_t round_up(std::int64_t value, std::int64_t unit) {
  return ceil_div(value, unit) * unit;
}

/// "WxH", or "WxHxC" for several channels.
std::string describe(Shape shape);

// `what` names the argument in the message.
void check_shape(Shape shape, std::string_view what);
void check_input(const ConstView& view, std::string_view what);
void check_output(const View& view, Shape expected);

/// The size of a dense array. Throws if that is negative or past 2^62.
std::int64_t dense_bytes(Shape shape, DType dtype);

inline std::int64_t bytes_of(const ConstView& view) { return dense_bytes(view.shape, view.dtype); }

/// Samples from the lowest address to the highest.
std::int64_t span_of(const ConstView& view);

/// The most samples that a filter can address. Filters index with 32 bits: with 64, their inner loops lose
/// constant offsets and wide loads.
std::int64_t max_span();
bool is_indexable(const ConstView& view);

/// Whether the address ranges of the two meet.
bool overlap(const ConstView& a, const ConstView& b);

/// Whether the samples of a row are evenly spaced, channels innermost, so that kernels can take it as one
/// run.
constexpr bool has_flat_rows(const ConstView& view) {
  return view.shape.channels == 1 || view.shape.columns == 1 ||
         view.strides.column == view.shape.channels * view.strides.channel;
}

/// That spacing.
constexpr std::int64_t sample_stride(const ConstView& view) {
  if (view.shape.channels > 1) return view.strides.channel;
  return view.shape.columns > 1 ? view.strides.column : 1;
}

constexpr bool is_dense(const ConstView& view) {
  return has_flat_rows(view) && sample_stride(view) == 1 &&
         (view.shape.rows == 1 || view.strides.row == view.shape.columns * view.shape.channels);
}

inline View dense_view(void* data, Shape shape, DType dtype, Memory memory) {
  return {data, dtype, shape, dense_strides(shape), memory};
}

template <class Void>
BasicView<Void> shifted(BasicView<Void> view, std::int64_t samples) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
  view.data = static_cast<Byte*>(view.data) + samples * size_of(view.dtype);
  return view;
}

template <class Void>
BasicView<Void> crop_rows(BasicView<Void> view, std::int64_t first, std::int64_t count) {
  view.shape.rows = count;
  return shifted(view, first * view.strides.row);
}

template <class Void>
BasicView<Void> crop_columns(BasicView<Void> view, std::int64_t first, std::int64_t count) {
  view.shape.columns = count;
  return shifted(view, first * view.strides.column);
}

template <class Void>
BasicView<Void> channel_of(BasicView<Void> view, std::int64_t channel) {
  view.shape.channels = 1;
  return shifted(view, channel * view.strides.channel);
}

template <class Void>
BasicView<Void> transposed(BasicView<Void> view) {
  std::swap(view.shape.rows, view.shape.columns);
  std::swap(view.strides.row, view.strides.column);
  return view;
}

/// Turned by half a turn.
template <class Void>
BasicView<Void> flipped(BasicView<Void> view) {
  view = shifted(view,
                 (view.shape.rows - 1) * view.strides.row + (view.shape.columns - 1) * view.strides.column);
  view.strides.row = -view.strides.row;
  view.strides.column = -view.strides.column;
  return view;
}

/// Calls `body(in, out)` with views that have flat rows: once if both do, else for each channel.
template <class Body>
void for_each_flat(const ConstView& in, const View& out, Body&& body) {
  if (has_flat_rows(in) && has_flat_rows(out)) return body(in, out);
  for (std::int64_t c = 0; c < in.shape.channels; ++c) body(channel_of(in, c), channel_of(out, c));
}

}  // namespace halokit
