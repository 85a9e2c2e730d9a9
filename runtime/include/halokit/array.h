#pragma once

#include <memory>

#include "halokit/view.h"

namespace halokit {

/// Owns a dense row-major array with interleaved channels, on the host or on the GPU. Move-only.
class Array {
 public:
  Array() = default;

  /// The samples start uninitialised. Throws `Error` for a negative size or when memory runs out.
  Array(Shape shape, DType dtype, Memory memory = Memory::host);

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] void* data() { return data_.get(); }
  [[nodiscard]] const void* data() const { return data_.get(); }

  [[nodiscard]] View view() { return {data(), dtype_, shape_, dense_strides(shape_), memory_}; }
  [[nodiscard]] ConstView view() const { return {data(), dtype_, shape_, dense_strides(shape_), memory_}; }

  Array(Array&&) = default;
  Array& operator=(Array&&) = default;
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() = default;

 private:
  std::shared_ptr<void> data_;  // Shared only for its type-erased deleter.
  Shape shape_;
  DType dtype_ = DType::float32;
  Memory memory_ = Memory::host;
};

}  // namespace halokit
