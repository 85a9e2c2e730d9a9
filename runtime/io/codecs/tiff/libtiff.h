#pragma once

#include <tiffio.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace halokit::io {

/// An open TIFF file whose errors become exceptions instead of lines on standard error.
class Libtiff {
 public:
  /// Reads from `bytes`, as if the directory at that offset were the first.
  Libtiff(std::string_view bytes, std::uint64_t directory);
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

  /// Makes later reads come from `distance` bytes further on than the directory says.
  void shift(std::uint64_t distance) {
    bytes_ = file_.substr(std::min<std::uint64_t>(distance, file_.size()));
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  /// In writing: leaves room for so many bytes at the end, and returns where that starts.
  std::uint64_t reserve(std::uint64_t bytes) { return std::exchange(end_, end_ + bytes); }
  /// Makes what libtiff appends next go to that place instead.
  void place_next(std::uint64_t offset) { next_place_ = offset; }

 private:
  using Options = std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)>;
  Options options();

  std::string_view file_, bytes_;
  std::string header_;  ///< Read in place of the file's own, while it is opened.
  std::uint64_t position_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> output_{nullptr, std::fclose};
  std::uint64_t end_ = 0;
  std::optional<std::uint64_t> next_place_;
  std::array<char, 256> complaint_{};
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace halokit::io
