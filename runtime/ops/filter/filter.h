#pragma once

#include "exec/kernel.h"

namespace halokit {

/// out[y, x] = sum over (j, i) of taps[j, i] * in[top + y + j, left + x + i], by one method on one device.
class Filter : public Kernel {
 public:
  /// `dtype` is that of the sums.
  Filter(const Call& call, Shape taps, DType dtype)
      : Kernel(window_traits(call, taps, dtype)), dtype_(dtype) {}

  [[nodiscard]] Shape taps() const { return traits_.window->size; }
  [[nodiscard]] DType dtype() const { return dtype_; }

 private:
  DType dtype_;
};

}  // namespace halokit
