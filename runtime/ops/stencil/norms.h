#pragma once

#include "ops/stencil/recurrence.h"

namespace halokit {

/// 2-norms over all channels. One is not finite if any of its samples is not.
struct Norms {
  double change = 0;  ///< That a step would make.
  double image = 0;
  double source = 0;  ///< Scaled.
};

/// For planar views. Waits for the GPU.
Norms measure_norms(const Call& call, const Recurrence& recurrence, const ConstView& image,
                    const ConstView& source);

}  // namespace halokit
