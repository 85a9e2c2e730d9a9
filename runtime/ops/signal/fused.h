#pragma once

#include "ops/filter/fused_tiles.h"
#include "ops/signal/job.h"

namespace halokit {

/// The fused transform, for taps that all channels share. Where a transform will not do, the GPU sums
/// directly, and the CPU takes the next best way that `method` allows.
class FusedFir final : public FirFilter {
 public:
  FusedFir(const Call& call, const FusedTiling& tiling, const ConstView& host_taps, FirMethod method)
      : tiles_(call, tiling, host_taps, method == FirMethod::automatic), method_(method) {}

  void run(const Call& call, const FirJob& job) const override;
  [[nodiscard]] std::int64_t unit() const override { return tiles_.outputs().columns; }
  [[nodiscard]] Work describe(const FirJob& job) const override;

 private:
  FusedTiles tiles_;
  FirMethod method_;
};

}  // namespace halokit
