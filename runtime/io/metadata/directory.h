#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace halokit::io {

/// The tags of one directory in a TIFF file or an Exif block, as they are stored. libtiff gives only those
/// that it knows, and takes longer to find a directory the more come before it.
class Directory {
 public:
  struct Entry {
    std::uint16_t tag = 0;
    std::uint16_t type = 0;
    std::uint64_t count = 0;
    std::string_view values;  ///< Empty if they lie outside the file.
  };

  /// Where the header says that the first one is.
  static std::uint64_t first_in(std::string_view file);

  /// Throws if it lies outside the file.
  Directory(std::string_view file, std::uint64_t offset);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  /// An empty entry if the tag is absent.
  [[nodiscard]] Entry find(std::uint16_t tag) const;
  /// A tag's first value, which is an unsigned integer, or 0.
  [[nodiscard]] std::uint64_t number(std::uint16_t tag) const;
  /// All of them.
  [[nodiscard]] std::vector<std::uint64_t> numbers(std::uint16_t tag) const;
  /// Up to its first NUL.
  [[nodiscard]] std::string_view text(std::uint16_t tag) const;
  /// With the bytes of each value in the host's order.
  [[nodiscard]] std::string in_host_order(const Entry& entry) const;

  /// The offset of the next directory, or 0.
  [[nodiscard]] std::uint64_t next() const { return unsigned_in(link_); }
  /// Where that is stored.
  [[nodiscard]] std::string_view link() const { return link_; }
  [[nodiscard]] bool is_big_endian() const { return is_big_endian_; }

 private:
  [[nodiscard]] std::uint64_t unsigned_in(std::string_view bytes) const;

  bool is_big_endian_;
  std::vector<Entry> entries_;
  std::string_view link_;
};

/// The bytes of an offset: 8 in BigTIFF, else 4. The header's own starts at that byte too.
inline std::size_t offset_size(std::string_view file) {
  return file.size() >= 4 && (file[2] == '+' || file[3] == '+') ? 8 : 4;
}

/// Of up to 8 bytes.
std::uint64_t unsigned_value(std::string_view bytes, bool big_endian);
/// `value` in so many bytes.
std::string unsigned_bytes(std::uint64_t value, std::size_t size, bool big_endian);

}  // namespace halokit::io
