#pragma once

#include <memory>

#include "ops/pointwise/combine.h"
#include "ops/volume/methods.h"

namespace halokit {

/// One half of an iteration of Richardson and Lucy's: a filter, and then a ratio or an update.
class Blur {
 public:
  Blur() = default;
  virtual ~Blur() = default;
  Blur(const Blur&) = delete;
  Blur& operator=(const Blur&) = delete;

  /// The arrays are dense and finite. `out` may be the `b` of `finish`.
  virtual void run(const Call& call, const ConstBatch& in, const Combination& finish,
                   const Batch& out) const = 0;

  [[nodiscard]] virtual Work describe(Shape out) const = 0;
};

/// A filter in mode `same`, with a constant of 0, for a batch like one.
struct BlurProblem {
  VolumeTaps taps;
  Voxels start;
  Border border;
  ConstBatch like;  ///< Dense images, or volumes.
  bool of_volumes;

  /// The variants of `call` stand in for those of the device with these rates.
  [[nodiscard]] Cost cost(const Call& call, const Rates& rates) const;

  /// By the cheapest method. Transforms keep the spectrum of the taps, and finish each sum as they store it.
  /// If the arrays are not in the call's memory, the executor takes them through it in slabs.
  [[nodiscard]] std::unique_ptr<Blur> make(const Call& call) const;
};

}  // namespace halokit
