#pragma once

#include "io/codec.h"
#include "io/metadata/description.h"

namespace halokit::io {

/// Which pages a TIFF file has, and how they belong together.
struct TiffContents {
  /// As offsets.
  struct Directories {
    std::uint64_t image = 0;
    std::uint64_t mask = 0;  ///< 0 if it has none.
    /// `image` may be that of an earlier page with the same tags, whose samples lie so much earlier.
    std::uint64_t shift = 0;
  };

  /// Takes time in proportion to the number of directories.
  TiffContents(std::string_view bytes, const ReadLimits& limits, const Release& release);

  std::vector<Directories> directories;
  std::int64_t pages = 0;
  /// If it is not 0, pages lie this far apart behind a single directory.
  std::int64_t page_bytes = 0;
  std::int64_t pages_of_directory = 1;  ///< More if its samples are split.
  bool has_smaller_copies = false;
  bool pages_differ = false;                       ///< In size or in type.
  std::shared_ptr<const Description> description;  ///< Null unless it follows a convention.
  std::optional<double> no_data;                   ///< Of a described stack, which may declare it only once.
  std::vector<PageAxis> axes;
  std::string doubt;
};

}  // namespace halokit::io
