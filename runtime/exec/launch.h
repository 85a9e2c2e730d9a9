#pragma once

#include "private_runtime.h"
// That renames what the next one declares, so it comes first.
#include <HalideRuntime.h>

#include <array>
#include <bit>
#include <initializer_list>
#include <mutex>
#include <string>

#include "core/views.h"
#include "exec/call.h"

namespace halokit {

/// Describes memory to a generated kernel. It owns nothing, and converts to the pointer that kernels take.
class Buffer {
 public:
  struct Dimension {
    std::int64_t extent;
    std::int64_t stride;
  };

  /// Up to four dimensions, innermost first.
  Buffer(const void* data, DType dtype, Memory memory, std::initializer_list<Dimension> dimensions);

  /// (u, y), for a view with flat rows.
  explicit Buffer(const ConstView& view) : Buffer(view, view.dtype) {}
  Buffer(const ConstView& view, DType dtype);

  /// (u, y, item), for a batch with flat rows.
  static Buffer of(const ConstBatch& batch) { return of(batch, batch.dtype); }
  static Buffer of(const ConstBatch& batch, DType dtype);

  /// (u, y, z, item), for volumes whose rows have adjacent samples.
  static Buffer of_volumes(const ConstBatch& volumes) { return of_volumes(volumes, volumes.dtype); }
  static Buffer of_volumes(const ConstBatch& volumes, DType dtype);

  /// Of int32, which is no type of samples. They lie in a row of float32, whose size they have.
  static Buffer of_indices(const ConstView& row);

  /// For an output that the variant never writes. It has a shape that the kernel accepts, and no memory.
  static Buffer unused(DType dtype, std::initializer_list<Dimension> dimensions);

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  operator halide_buffer_t*() { return &buffer_; }

 private:
  Buffer(const ConstView& row, halide_type_t type)
      : Buffer(row.data, row.dtype, row.memory, {{row.shape.columns, 1}}) {
    buffer_.type = type;
  }

  std::array<halide_dimension_t, 4> dimensions_;
  halide_buffer_t buffer_{};
};

/// The stride of an axis of length 1 may be anything in a view, but is 1 in a buffer.
inline Buffer::Dimension dimension(std::int64_t extent, std::int64_t stride) {
  return {extent, extent > 1 ? stride : 1};
}

/// (x, y, channel, item)
inline Buffer batch_buffer(const ConstBatch& batch) {
  return {
      batch.data,
      batch.dtype,
      batch.memory,
      {dimension(batch.shape.columns, batch.strides.column), dimension(batch.shape.rows, batch.strides.row),
       dimension(batch.shape.channels, batch.strides.channel), dimension(batch.items, batch.item_stride)}};
}

/// (x, y, channel)
inline Buffer image_buffer(const ConstView& view) {
  return {view.data,
          view.dtype,
          view.memory,
          {dimension(view.shape.columns, view.strides.column), dimension(view.shape.rows, view.strides.row),
           dimension(view.shape.channels, view.strides.channel)}};
}

/// The `user_context` of one run of a generated kernel.
class Launch {
 public:
  Launch(const Call& call, const VariantInfo& variant);
  ~Launch();
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  /// Throws what the kernel reported, if `status` is not zero.
  void check(int status) const;

  void record_error(const char* message);
  [[nodiscard]] const Call& call() const { return call_; }

 private:
  const Call& call_;
  const VariantInfo& variant_;
  std::mutex mutex_;
  std::string error_;
};

/// The arguments of a launch, flattened.
class Words {
 public:
  void add(int value) { words_.at(size_++) = {value, false}; }
  template <class Wide>
  requires(std::is_arithmetic_v<Wide> && sizeof(Wide) == 8) void add(Wide value) {
    words_.at(size_++) = {std::bit_cast<std::int64_t>(value), true};
  }
  void add(const halide_buffer_t* buffer) {
    for (const halide_dimension_t& axis : std::span(buffer->dim, buffer->dimensions)) {
      add(axis.extent);
      add(axis.stride);
    }
  }

  [[nodiscard]] std::span<const Word> all() const { return {words_.data(), size_}; }

 private:
  std::array<Word, 96> words_;
  std::size_t size_ = 0;
};

template <class Knobs, class Context, class... Parameters>
void launch_specialized(const Call& call, const Variant<int(Context, Parameters...), Knobs>& variant,
                        std::type_identity_t<Parameters>... arguments) {
  Words words;
  (words.add(arguments), ...);
  const auto* const kernel = variant.specialized->kernel_for(words.all());
  if (kernel == nullptr) return;
  Launch context(call, *kernel);
  context.check(reinterpret_cast<decltype(variant.function)>(kernel->function)(&context, arguments...));
}

template <class Entry, class... Arguments>
void launch(const Call& call, const Entry& variant, Arguments&&... arguments) {
  if (variant.specialized != nullptr)
    return launch_specialized(call, variant, std::forward<Arguments>(arguments)...);
  Launch context(call, variant);
  context.check(variant.function(&context, std::forward<Arguments>(arguments)...));
}

/// Launches a kernel whose first arguments are an image of any type. `source` has flat rows.
template <class Entry, class... Arguments>
void launch_on_source(const Call& call, const Entry& variant, const ConstView& source,
                      Arguments&&... arguments) {
  launch(call, variant, Buffer(source, DType::uint8), Buffer(source, DType::uint16),
         Buffer(source, DType::int16), Buffer(source, DType::float32), Buffer(source, DType::float64),
         static_cast<int>(source.dtype), std::forward<Arguments>(arguments)...);
}

/// The same for a kernel that takes a batch.
template <class Entry, class... Arguments>
void launch_on_batch(const Call& call, const Entry& variant, const ConstBatch& source,
                     Arguments&&... arguments) {
  launch(call, variant, Buffer::of(source, DType::uint8), Buffer::of(source, DType::uint16),
         Buffer::of(source, DType::int16), Buffer::of(source, DType::float32),
         Buffer::of(source, DType::float64), static_cast<int>(source.dtype),
         std::forward<Arguments>(arguments)...);
}

}  // namespace halokit
