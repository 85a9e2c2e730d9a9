#pragma once

#include <optional>
#include <vector>

#include "exec/volume_kernel.h"
#include "halokit/convolve.h"
#include "ops/filter/taps.h"

namespace halokit {

/// taps[k, j, i] = depth[k] * plane.column[j] * plane.row[i]
struct VolumeFactors {
  std::vector<double> depth;
  Factors plane;

  [[nodiscard]] Voxels size() const {
    return {std::ssize(plane.row), std::ssize(plane.column), std::ssize(depth)};
  }
};

/// A kernel of three axes on the host, dense and in correlation order.
struct VolumeTaps {
  Voxels size;
  std::vector<double> values;

  /// Waits for the stream if `kernel` is on a GPU. Throws if it is empty or too large, or has a tap that is
  /// not finite as `dtype`. `what` names it.
  static VolumeTaps fetch(const ConstView& kernel, DType dtype, std::string_view what,
                          const Execution& execution);

  /// With a row for each row of each plane.
  [[nodiscard]] ConstView rows() const { return view(values.data(), {size.y * size.z, size.x}); }

  [[nodiscard]] VolumeTaps flipped() const { return {size, {values.rbegin(), values.rend()}}; }

  /// A smaller kernel that gives the same result, if this one is far larger than the volume.
  [[nodiscard]] VolumeTaps folded(Voxels volume, Voxels origin, const ConvolveOptions& options) const;

  /// The factors, if they reproduce the taps to within a few roundings of `dtype`.
  [[nodiscard]] std::optional<VolumeFactors> factors(DType dtype) const;
};

}  // namespace halokit
