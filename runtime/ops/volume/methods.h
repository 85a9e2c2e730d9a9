#pragma once

#include <memory>

#include "exec/cost_model.h"
#include "ops/volume/taps.h"

/// out[z, y, x] = sum over (k, j, i) of taps[k, j, i] * in[start + (z + k, y + j, x + i)], by each method. A
/// filter is for jobs `like` one, and sums in the type `sums`.
namespace halokit {

std::unique_ptr<Kernel> direct_volume_filter(const Call& call, const VolumeTaps& taps, DType sums,
                                             const VolumeJob& like);
double direct_volume_seconds(const Call& call, const Rates& rates, Voxels taps, const VolumeJob& job);

/// Along z, and then in each plane. Without `may_transform`, long factors too are summed.
std::unique_ptr<Kernel> separable_volume_filter(const Call& call, const VolumeFactors& factors, DType sums,
                                                const VolumeJob& like, bool may_transform = true);
Cost separable_volume_cost(const Call& call, const Rates& rates, const VolumeFactors& factors,
                           const VolumeJob& job);

/// Transforms of the planes, in tiles of that shape. Its jobs have one channel. It keeps the accuracy of
/// `auto`, and on a GPU it waits.
std::unique_ptr<Kernel> transform_volume_filter(const Call& call, const VolumeTaps& taps, DType sums,
                                                const VolumeJob& like, Shape tile);

struct VolumeChoice {
  ConvolveMethod method;
  Cost cost;
  Shape tile = {};  ///< For `fft`.
};

/// What decides the method.
struct VolumeProblem {
  const VolumeTaps& taps;
  std::optional<VolumeFactors> factors;
  VolumeJob job;
  ConvolveMethod method = ConvolveMethod::automatic;
  bool may_transform = true;  ///< Under `auto`.

  /// The forced method, or the cheapest at those rates. The variants of `call` stand in for their device's
  /// own.
  [[nodiscard]] VolumeChoice cheapest(const Call& call, const Rates& rates) const;
  /// The same for the call's own device, which may lack cuFFT.
  [[nodiscard]] VolumeChoice choose(const Call& call, DType sums) const;

  [[nodiscard]] std::unique_ptr<Kernel> filter(const Call& call, const VolumeChoice& choice,
                                               DType sums) const;
};

}  // namespace halokit
