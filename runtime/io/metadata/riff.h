#pragma once

#include "io/metadata/metadata.h"

namespace halokit::io {

/// What the chunks of a WAV file say, besides the format of its samples.
struct RiffContents {
  /// `bytes` may end anywhere.
  explicit RiffContents(std::string_view bytes);

  std::int64_t data_offset = 0;
  /// That the header claims. Programs that write to a pipe do not know them.
  std::optional<std::int64_t> data_bytes;
  std::int64_t block_bytes = 1;  ///< Of a frame, or of a run of them that is compressed together.
  Metadata metadata;
};

/// What holds of a filtered recording with `ratio` times as many samples a second.
Metadata at_new_rate(Metadata metadata, double ratio);

}  // namespace halokit::io
