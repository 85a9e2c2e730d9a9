#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "exec/scratch.h"

namespace halokit::fft {

/// Half of a 2D type-I sine transform: that of each column of n samples, stored as a row.
/// out[x, k] = -sum over y of in[y, x] * sin(pi * (y + 1) * (k + 1) / (n + 1)).
class ColumnSines {
 public:
  virtual ~ColumnSines() = default;

  /// The result is valid until the next run. On the CPU, the samples of a row are adjacent in both.
  virtual ConstView run(const Call& call, const ConstView& in) = 0;
};

/// The transform of planes, or of dense volumes as all their rows, of any size. Twice over it multiplies by
/// the product of (side + 1) / 2.
class SineTransform {
 public:
  /// The outermost of the two or three `sides` comes first.
  SineTransform(const Call& call, const std::vector<std::int64_t>& sides, DType dtype);

  /// The result is valid until the next run.
  ConstView run(const Call& call, const ConstView& in);

 private:
  std::vector<std::int64_t> sides_;
  std::vector<std::unique_ptr<ColumnSines>> axes_;
  std::optional<Scratch> turned_;  ///< A volume between two of those.
};

}  // namespace halokit::fft
