#pragma once

#include <array>
#include <vector>

#include "core/views.h"
#include "exec/call.h"
#include "generators/match/abi.h"

namespace halokit {

/// Of two images, each centred on one of its own samples, so that a flat one has only zeros.
struct Moments : std::array<double, abi::moment_count> {
  /// NaN if either image is flat, or has a sample that is not finite.
  [[nodiscard]] double correlation(std::int64_t samples) const;
};

/// Whether `moments_of` takes such images: they have one type, whose squares float64 holds, and are not huge.
bool has_moments_kernel(const Call& call, const ConstView& a, const ConstView& b);

/// For each item, in one pass over both batches. They have one shape, and may lie anywhere.
std::vector<Moments> moments_of(const Call& call, const ConstBatch& a, const ConstBatch& b);

/// The same over the places where neither is NaN, with their count, in two passes. Each image is centred on
/// its mean there, and a flat one has only zeros. They may have any types.
std::vector<Moments> moments_skipping_nan(const Call& call, const ConstBatch& a, const ConstBatch& b);

/// The samples of an image that are not NaN.
struct KnownSamples {
  KnownSamples(const Call& call, const ConstView& image);

  double mean;  ///< 0 if it is not finite.
  bool are_all;
};

}  // namespace halokit
