#pragma once

#include <HalideRuntime.h>

#include "emitted/images.h"

namespace halokit::emitted {

/// A generated function, which takes the addresses of its arguments.
struct Kernel {
  int (*function)(void** arguments);
  const char* cubins[2] = {};  ///< For compute capabilities 8 and 9. Null or empty if there is none.
  int shared_kib = 0;
  PerGpu modules = {};
};

/// Describes memory to a kernel.
struct Buffer {
  /// The samples of `image` as `dtype`, with up to four axes, innermost first.
  Buffer(Run& run, const View& image, DType dtype, std::initializer_list<Axis> axes);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  halide_buffer_t described{};  ///< It comes first, so its address is the buffer's.
  halide_dimension_t dimensions[4];
};

void launch_with(Run& run, Kernel& kernel, void** arguments);

/// Each scalar has the very type that the kernel takes.
template <class... Arguments>
void launch(Run& run, Kernel& kernel, const Arguments&... arguments) {
  Run* context = &run;
  void* addresses[] = {&context, const_cast<Arguments*>(&arguments)...};
  launch_with(run, kernel, addresses);
}

}  // namespace halokit::emitted
