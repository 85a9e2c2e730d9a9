#pragma once

#include <HalideRuntime.h>

#include <array>
#include <initializer_list>
#include <mutex>
#include <string>

#include "core/call.h"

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

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  operator halide_buffer_t*() { return &buffer_; }

 private:
  std::array<halide_dimension_t, 4> dimensions_;
  halide_buffer_t buffer_{};
};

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
  [[nodiscard]] int threads() const { return threads_; }

 private:
  const VariantInfo& variant_;
  int threads_;
  std::mutex mutex_;
  std::string error_;
};

template <class Function, class... Arguments>
void launch(const Call& call, const Variant<Function>& variant, Arguments&&... arguments) {
  Launch context(call, variant);
  context.check(variant.function(&context, std::forward<Arguments>(arguments)...));
}

/// Launches a kernel whose first arguments are an image of any type. `source` has flat rows.
template <class Function, class... Arguments>
void launch_on_source(const Call& call, const Variant<Function>& variant, const ConstView& source,
                      Arguments&&... arguments) {
  launch(call, variant, Buffer(source, DType::uint8), Buffer(source, DType::uint16),
         Buffer(source, DType::int16), Buffer(source, DType::float32), Buffer(source, DType::float64),
         static_cast<int>(source.dtype), std::forward<Arguments>(arguments)...);
}

}  // namespace halokit
