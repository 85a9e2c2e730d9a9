#pragma once

#include "exec/kernel.h"

namespace halokit {

/// Copies images from a whole pixel on, or converts them as `copy` does.
class WholeShift final : public Kernel {
 public:
  /// The first output lies at `start` of the image.
  WholeShift(Offset start, Border border, double fill)
      : Kernel({.max_items = max_extent, .sample_seconds = 0.3 * nanosecond, .reusable = true}),
        start_(start),
        border_(border),
        fill_(fill) {}

  void run(const Call& call, const Job& job) const override;
  [[nodiscard]] Work describe(Shape /*out*/) const override { return {"copy", "", 0}; }

 private:
  Offset start_;
  Border border_;
  double fill_;
};

}  // namespace halokit
