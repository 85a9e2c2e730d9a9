#pragma once

#include <tiffio.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

namespace halokit::io {

/// An open TIFF file whose errors become exceptions instead of lines on standard error.
class Libtiff {
 public:
  /// Reads from `bytes`. `mode` is that of `TIFFOpen`.
  Libtiff(std::string_view bytes, const char* mode);
  /// Writes to a file.
  Libtiff(const std::filesystem::path& path, bool big);
  Libtiff(const Libtiff&) = delete;
  Libtiff& operator=(const Libtiff&) = delete;

  operator TIFF*() const { return tiff_.get(); }

  /// A tag's value, or its default, or else `absent`. `Value` must be the very type that libtiff gives.
  template <class Value>
  [[nodiscard]] Value tag(std::uint32_t id, Value absent = {}) const {
    TIFFGetFieldDefaulted(*this, id, &absent);
    return absent;
  }

  /// Throws libtiff's reason unless `succeeded`. Forgets the complaints of a call that got over them.
  void check(bool succeeded);
  /// For decoding, where a complaint means made-up pixels even if the call succeeds.
  void check_decoded(bool succeeded) { check(succeeded && complaint_[0] == '\0'); }

  /// Makes all later reads come from `distance` bytes further on.
  void shift(std::uint64_t distance) {
    bytes_.remove_prefix(std::min<std::uint64_t>(distance, bytes_.size()));
  }

 private:
  using Options = std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)>;
  Options options();

  std::string_view bytes_;
  std::uint64_t position_ = 0;
  std::array<char, 256> complaint_{};
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace halokit::io
