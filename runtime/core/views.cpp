#include "core/views.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <limits>
#include <utility>

#include "core/fail.h"

namespace halokit {
namespace {

std::array<Axis, 4> axes_of(const ConstBatch& batch) {
  return {{{batch.shape.rows, batch.strides.row},
           {batch.shape.columns, batch.strides.column},
           {batch.shape.channels, batch.strides.channel},
           {batch.items, batch.item_stride}}};
}

/// The offsets, in samples, of the lowest address and of one past the highest.
std::pair<std::int64_t, std::int64_t> offset_range(const ConstBatch& view) {
  std::pair<std::int64_t, std::int64_t> range{0, 1};
  for (const Axis axis : axes_of(view)) {
    (axis.stride < 0 ? range.first : range.second) += (axis.extent - 1) * axis.stride;
  }
  return range;
}

}  // namespace

std::string describe(Shape shape) {
  if (shape.channels == 1) return fmt::format("{}x{}", shape.columns, shape.rows);
  return fmt::format("{}x{}x{}", shape.columns, shape.rows, shape.channels);
}

void check_shape(Shape shape, std::string_view what) {
  if (shape.rows < 1 || shape.columns < 1 || shape.channels < 1)
    fail("the {} is empty ({})", what, describe(shape));
  if (shape.rows > max_extent || shape.columns > max_extent / shape.channels) {
    fail("the {} is {}, but the limit is {} rows and as many samples in a row", what, describe(shape),
         max_extent);
  }
}

void check_input(const ConstView& view, std::string_view what) {
  check_view(view, what);
  static std::atomic_flag warned;
  if (view.strides != Strides{} || view.shape.samples() == 1 || warned.test_and_set()) return;
  fmt::print(stderr,
             "halokit: warning: all strides of the {} are 0, so every sample is its first. halokit::view "
             "sets them for a dense array\n",
             what);
}

void check_view(const ConstView& view, std::string_view what) {
  check_shape(view.shape, what);
  if (view.data == nullptr) fail("the {} has a null data pointer", what);
  if (reinterpret_cast<std::uintptr_t>(view.data) % size_of(view.dtype) != 0) {
    fail("the {} is not aligned for {}", what, name_of(view.dtype));
  }
  constexpr std::int64_t max_stride = std::numeric_limits<std::int32_t>::max();
  const auto [rows, columns, channels, items] = axes_of(view);
  // Planes of channels may lie any distance apart: they are taken one by one.
  for (const Axis axis : {rows, columns, has_flat_rows(view) ? channels : Axis{1, 0}}) {
    if (axis.extent > 1 && (axis.stride > max_stride || axis.stride < -max_stride)) {
      fail("the {} has a stride of {} samples, but the limit is {}", what, axis.stride, max_stride);
    }
  }
}

void check_plane(const ConstView& view, std::string_view what) {
  check_input(view, what);
  if (view.shape.channels != 1) fail("the {} has {} channels, but must have one", what, view.shape.channels);
}

bool samples_lie_apart(std::span<Axis> axes) {
  std::sort(axes.begin(), axes.end(), [](Axis a, Axis b) { return std::abs(a.stride) < std::abs(b.stride); });
  std::int64_t covered = 1;
  for (const Axis axis : axes) {
    if (axis.extent > 1 && std::abs(axis.stride) < covered) return false;
    covered += (axis.extent - 1) * std::abs(axis.stride);
  }
  return true;
}

void check_sample_count(Shape item, std::string_view what) {
  if (item.samples() > max_indexed_samples)
    fail("the {} has {} samples, but the limit is {}", what, item.samples(), max_indexed_samples);
}

void check_output(const View& view, Shape expected) {
  if (view.shape != expected)
    fail("the output is {}, but must be {}", describe(view.shape), describe(expected));
  check_view(view, "output");
  if (auto axes = axes_of(view); !samples_lie_apart(axes)) {
    fail("the output's strides ({}, {}, {}) make its samples overlap", view.strides.row, view.strides.column,
         view.strides.channel);
  }
}

std::int64_t dense_bytes(Shape shape, DType dtype) {
  std::int64_t bytes = size_of(dtype);
  for (const std::int64_t extent : {shape.rows, shape.columns, shape.channels}) {
    if (extent < 0 || __builtin_mul_overflow(bytes, extent, &bytes) || bytes > std::int64_t{1} << 62) {
      fail("an array cannot be {}", describe(shape));
    }
  }
  return bytes;
}

std::int64_t span_of(const ConstBatch& batch) {
  const auto [lowest, end] = offset_range(batch);
  return end - lowest;
}

bool is_indexable(const ConstBatch& batch, std::int64_t max_span) {
  // Halide itself refuses a buffer whose count of samples, or any extent times its stride, is past that.
  const auto fits = [&](Axis axis) {
    return axis.extent == 1 || std::abs(axis.stride) <= max_span / axis.extent;
  };
  return std::ranges::all_of(axes_of(batch), fits) && batch.shape.samples() <= max_span / batch.items &&
         span_of(batch) <= max_span;
}

bool same_samples(const ConstBatch& a, const ConstBatch& b) {
  const auto alike = [](Axis first, Axis second) {
    return first.extent == second.extent && (first.extent == 1 || first.stride == second.stride);
  };
  return a.data == b.data && a.dtype == b.dtype && std::ranges::equal(axes_of(a), axes_of(b), alike);
}

bool overlap(const ConstBatch& a, const ConstBatch& b) {
  const auto addresses = [](const ConstBatch& view) {
    const auto [lowest, end] = offset_range(view);
    const auto base = reinterpret_cast<std::intptr_t>(view.data);
    return std::pair{base + lowest * size_of(view.dtype), base + end * size_of(view.dtype)};
  };
  return a.memory == b.memory && addresses(a).first < addresses(b).second &&
         addresses(b).first < addresses(a).second;
}

}  // namespace halokit
