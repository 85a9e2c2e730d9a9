#pragma once

#include "ops/stencil/solver.h"

namespace halokit {

/// 2-norms over all planes. One is not finite if any of its samples is not.
struct Norms {
  double change = 0;  ///< That a step would make.
  double image = 0;
  double source = 0;  ///< Scaled.
};

/// The norms of an iterate. Where the change takes a step of its own, it is measured only `with_change`, and
/// the source only `with_source`. Waits for the GPU.
Norms measure_norms(const Workspace& space, const ConstBatch& image, bool with_change, bool with_source);

}  // namespace halokit
