#pragma once

#include <memory>

#include "ops/filter/filter.h"
#include "ops/fused/tiling.h"

namespace halokit {

class FusedSpectrum;

/// The fused transform, made ready for some taps.
class FusedTiles {
 public:
  /// `taps` are on the host, in correlation order.
  FusedTiles(const Call& call, const FusedTiling& tiling, const ConstView& taps);

  /// Takes a plain job, as `Filter::run` does. Returns false, with the output spoilt, if a sample is not
  /// finite or is near overflow. To find that out, a call on the GPU waits for the stream.
  [[nodiscard]] bool run(const Call& call, const FilterJob& job) const;

  [[nodiscard]] const FusedTiling& tiling() const { return tiling_; }

 private:
  [[nodiscard]] bool run_channel(const Call& call, const FilterJob& job) const;

  FusedTiling tiling_;
  std::shared_ptr<const FusedSpectrum> spectrum_;
};

}  // namespace halokit
