#pragma once

#include <initializer_list>

#include "core/views.h"
#include "emitted/device.h"

namespace halokit::emitted {

/// A dense image on the device, for as long as this lives. Its memory is taken at its first use.
class Scratch {
 public:
  /// `like` says where the device is.
  Scratch(Run& run, Shape shape, DType dtype, const View& like)
      : run_(run), view_(dense_view(nullptr, shape, dtype, like.memory)) {}
  ~Scratch() {
    if (view_.data != nullptr) return_memory(run_, view_.data);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const View& view();

 private:
  Run& run_;
  View view_;
};

/// An input as it is now: itself, or a copy if one of the outputs may overwrite it.
class Snapshot {
 public:
  Snapshot(Run& run, const View& input, std::initializer_list<View> outputs);

  [[nodiscard]] const View& view() const { return view_; }

 private:
  Scratch copy_;
  View view_;
};

/// Whether the 32-bit indices of a kernel reach all its samples.
inline bool fits_kernel(const View& image) {
  return image.shape.rows * std::abs(image.strides.row) <= INT32_MAX;
}

inline bool is_dense(const View& image, Shape shape) {
  return image.shape == shape && image.strides == dense_strides(shape);
}

}  // namespace halokit::emitted
