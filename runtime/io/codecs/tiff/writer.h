#pragma once

#include "io/codec.h"
#include "io/codecs/tiff/libtiff.h"

namespace halokit::io {

/// Writes uncompressed pages. The file is complete after each.
class TiffWriter {
 public:
  /// It is BigTIFF if that many pages like the `first` would pass what a classic file can address.
  TiffWriter(const std::filesystem::path& path, std::int64_t pages, const ConstView& first,
             const Metadata& metadata);

  /// For a dense view. The first page's metadata describes the whole file.
  void append(const ConstView& page, const Encoding& encoding);

 private:
  void describe_pages(const ConstView& first, Metadata& metadata);
  void append_mask(const ConstView& mask);
  void set(std::uint32_t tag, std::int64_t value);
  /// Of `planes`, which has a row of bytes for each row of each plane.
  void write_strips(const ConstView& planes, std::int64_t rows);
  void check(bool succeeded);

  Libtiff file_;
  std::int64_t pages_, written_ = 0;
  std::string description_;
  std::int64_t pages_of_series_ = 1;
  std::uint64_t next_sample_ = 0, samples_end_ = 0;  ///< Of the room that is reserved for them.
  bool is_planar_ = false, has_own_unit_ = false, keeps_description_ = false;
};

}  // namespace halokit::io
