#pragma once

#include "exec/volume_kernel.h"

namespace halokit {

/// How samples become the keys of `generators/common/keys.h`.
struct KeyCoding {
  /// With `reversed`, the lowest sample has the highest key.
  KeyCoding(DType dtype, bool reversed, bool nan_has_highest_key);

  DType kernel_type;  ///< That of the variants which serve such samples.
  std::int64_t flip;
  bool nan_is_highest;
};

/// The bits of the job's fill, once that is converted to the type of its input.
std::int64_t fill_bits(const VolumeJob& job);

/// Copies a part of the input and of its border, from the job's start on, to its output. Given a coding, it
/// writes keys. Both have one type.
void pad(const Call& call, const VolumeJob& job, const KeyCoding* coding = nullptr);

}  // namespace halokit
