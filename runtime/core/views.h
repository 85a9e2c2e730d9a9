#pragma once

#include <algorithm>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "halokit/view.h"

namespace halokit {

/// The most rows, or samples in a row, that a view may have. Coordinates inside kernels are 32 bits wide.
constexpr std::int64_t max_extent = (std::int64_t{1} << 30) - 1;
/// Kernels index with 32 bits.
constexpr std::int64_t max_indexed_samples = (std::int64_t{1} << 31) - 1;

constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr std::int64_t round_up(std::int64_t value, std::int64_t unit) {
  return ceil_div(value, unit) * unit;
}

/// Images of one shape and layout, evenly spaced in memory. As a view it is the first of them.
template <class Void>
struct BasicBatch : BasicView<Void> {
  BasicBatch() = default;
  template <class Other>
  BasicBatch(const BasicView<Other>& first, std::int64_t count = 1, std::int64_t stride = 0)
      : BasicView<Void>{first.data, first.dtype, first.shape, first.strides, first.memory},
        items(count),
        item_stride(stride) {}
  template <class Other>
  BasicBatch(const BasicBatch<Other>& other) : BasicBatch(other, other.items, other.item_stride) {}

  std::int64_t items = 1;
  std::int64_t item_stride = 0;
};

using Batch = BasicBatch<void>;
using ConstBatch = BasicBatch<const void>;

/// For the stand-in of an input, which is written once, and for code that serves inputs and outputs alike.
inline Batch writable(const ConstBatch& batch) {
  return {View{const_cast<void*>(batch.data), batch.dtype, batch.shape, batch.strides, batch.memory},
          batch.items, batch.item_stride};
}

/// "WxH", or "WxHxC" for several channels.
std::string describe(Shape shape);

// `what` names the argument in the message.
void check_shape(Shape shape, std::string_view what);
void check_view(const ConstView& view, std::string_view what);
/// The same, with a warning if the strides seem forgotten.
void check_input(const ConstView& view, std::string_view what);
void check_output(const View& view, Shape expected);
/// For an operation that cannot cut an item: throws past `max_indexed_samples`.
void check_sample_count(Shape item, std::string_view what);
/// `check_input`, for an image that must have one channel.
void check_plane(const ConstView& view, std::string_view what);

struct Axis {
  std::int64_t extent;
  std::int64_t stride;
};
/// Whether each axis steps over all the axes with shorter strides, so that no two samples share a place.
bool samples_lie_apart(std::span<Axis> axes);

/// The size of a dense array. Throws if that is negative or past 2^62.
std::int64_t dense_bytes(Shape shape, DType dtype);

inline std::int64_t bytes_of(const ConstBatch& batch) {
  return batch.items * dense_bytes(batch.shape, batch.dtype);
}

/// Samples from the lowest address to the highest.
std::int64_t span_of(const ConstBatch& batch);

/// Whether a kernel with indices up to `max_span` can address every sample.
bool is_indexable(const ConstBatch& batch, std::int64_t max_span);

/// Whether the address ranges of the two meet.
bool overlap(const ConstBatch& a, const ConstBatch& b);
/// Whether the two are the very same samples in the same order.
bool same_samples(const ConstBatch& a, const ConstBatch& b);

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

constexpr bool has_adjacent_samples(const ConstView& view) {
  return has_flat_rows(view) && sample_stride(view) == 1;
}

/// Whether rows lie closer together than columns, as the channels of interleaved signals do.
inline bool is_column_major(const ConstView& view) {
  return view.shape.rows > 1 && std::abs(view.strides.row) < std::abs(view.strides.column);
}

inline bool is_dense(const ConstBatch& batch) {
  return has_adjacent_samples(batch) &&
         (batch.shape.rows == 1 || batch.strides.row == batch.shape.columns * batch.shape.channels) &&
         (batch.items == 1 || batch.item_stride == batch.shape.samples());
}

inline View dense_view(void* data, Shape shape, DType dtype, Memory memory) {
  return {data, dtype, shape, dense_strides(shape), memory};
}

// The next take a view or a batch, and give the same kind.

template <class AnyView>
AnyView shifted(AnyView view, std::int64_t samples) {
  view.data = const_cast<char*>(static_cast<const char*>(view.data)) + samples * size_of(view.dtype);
  return view;
}

/// The count stops at the end of the batch.
template <class Void>
BasicBatch<Void> crop_items(BasicBatch<Void> batch, std::int64_t first, std::int64_t count) {
  batch.items = std::min(count, batch.items - first);
  return shifted(batch, first * batch.item_stride);
}

template <class AnyView>
AnyView crop_rows(AnyView view, std::int64_t first, std::int64_t count) {
  view.shape.rows = count;
  return shifted(view, first * view.strides.row);
}

template <class AnyView>
AnyView crop_columns(AnyView view, std::int64_t first, std::int64_t count) {
  view.shape.columns = count;
  return shifted(view, first * view.strides.column);
}

template <class AnyView>
AnyView channel_of(AnyView view, std::int64_t channel) {
  view.shape.channels = 1;
  return shifted(view, channel * view.strides.channel);
}

/// The channels of a single image, as a batch of images.
template <class Void>
BasicBatch<Void> channels_as_items(const BasicBatch<Void>& image) {
  return {channel_of(image, 0), image.shape.channels, image.strides.channel};
}

/// For flat rows: channels are just more samples of a row.
template <class AnyView>
AnyView as_one_channel(AnyView view) {
  view.strides.column = sample_stride(view);
  view.shape = {view.shape.rows, view.shape.columns * view.shape.channels};
  return view;
}

template <class AnyView>
AnyView transposed(AnyView view) {
  std::swap(view.shape.rows, view.shape.columns);
  std::swap(view.strides.row, view.strides.column);
  return view;
}

template <class AnyView>
AnyView upside_down(AnyView view) {
  view = shifted(view, (view.shape.rows - 1) * view.strides.row);
  view.strides.row = -view.strides.row;
  return view;
}

template <class AnyView>
AnyView right_to_left(const AnyView& view) {
  return transposed(upside_down(transposed(view)));
}

/// With its rows and its columns reversed.
template <class AnyView>
AnyView flipped(AnyView view) {
  view = shifted(view,
                 (view.shape.rows - 1) * view.strides.row + (view.shape.columns - 1) * view.strides.column);
  view.strides.row = -view.strides.row;
  view.strides.column = -view.strides.column;
  return view;
}

/// Calls `body(in, out)` with batches that have flat rows. Where the given ones do not, the channels of a
/// single image become a batch, and those of several images go one by one.
template <class Body>
void for_each_flat(const ConstBatch& in, const Batch& out, Body&& body) {
  if (has_flat_rows(in) && has_flat_rows(out)) return body(in, out);
  if (in.items == 1) return body(channels_as_items(in), channels_as_items(out));
  for (std::int64_t c = 0; c < in.shape.channels; ++c) body(channel_of(in, c), channel_of(out, c));
}

}  // namespace halokit
