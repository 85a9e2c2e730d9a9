#include "io/metadata/directory.h"

#include <tiffio.h>

#include <algorithm>

#include "core/fail.h"

namespace halokit::io {
namespace {

constexpr std::uint64_t max_entries = 4096;  // As in libtiff.

/// Empty unless it lies whole in the file.
std::string_view part_of(std::string_view file, std::uint64_t offset, std::uint64_t size) {
  return offset <= file.size() && size <= file.size() - offset ? file.substr(offset, size)
                                                               : std::string_view();
}

std::size_t width_of(std::uint16_t type) {
  return type <= TIFF_IFD8 ? TIFFDataWidth(static_cast<TIFFDataType>(type)) : 0;
}

}  // namespace

std::uint64_t unsigned_value(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    value = value << 8 | static_cast<std::uint8_t>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  return value;
}

std::string unsigned_bytes(std::uint64_t value, std::size_t size, bool big_endian) {
  std::string bytes(size, 0);
  for (std::size_t i = 0; i < size; ++i, value >>= 8)
    bytes[big_endian ? size - 1 - i : i] = static_cast<char>(value & 255);
  return bytes;
}

std::uint64_t Directory::first_in(std::string_view file) {
  return unsigned_value(part_of(file, offset_size(file), offset_size(file)), file.starts_with('M'));
}

Directory::Directory(std::string_view file, std::uint64_t offset) : is_big_endian_(file.starts_with('M')) {
  const std::size_t word = offset_size(file), count_size = word == 8 ? 8 : 2, entry_size = 4 + 2 * word;
  const std::uint64_t count = unsigned_in(part_of(file, offset, count_size));
  std::string_view table = part_of(file, offset + count_size, count * entry_size);
  if (offset < 2 * word || count > max_entries || table.empty())
    fail("broken or truncated TIFF: there is no directory at byte {}", offset);
  link_ = part_of(file, offset + count_size + table.size(), word);
  entries_.reserve(count);
  for (; !table.empty(); table.remove_prefix(entry_size)) {
    Entry& entry = entries_.emplace_back();
    entry.tag = unsigned_in(table.substr(0, 2));
    entry.type = unsigned_in(table.substr(2, 2));
    entry.count = unsigned_in(table.substr(4, word));
    const std::uint64_t size = std::min<std::uint64_t>(entry.count, file.size() + 1) * width_of(entry.type);
    const std::string_view slot = table.substr(4 + word, word);
    entry.values = size <= word ? slot.substr(0, size) : part_of(file, unsigned_in(slot), size);
  }
}

std::uint64_t Directory::unsigned_in(std::string_view bytes) const {
  return unsigned_value(bytes, is_big_endian_);
}

Directory::Entry Directory::find(std::uint16_t tag) const {
  const auto found = std::ranges::find(entries_, tag, &Entry::tag);
  return found != entries_.end() ? *found : Entry{};
}

std::uint64_t Directory::number(std::uint16_t tag) const {
  const Entry entry = find(tag);
  return unsigned_in(entry.values.substr(0, width_of(entry.type)));
}

std::vector<std::uint64_t> Directory::numbers(std::uint16_t tag) const {
  const Entry entry = find(tag);
  std::vector<std::uint64_t> all;
  for (std::size_t at = 0, width = width_of(entry.type); at < entry.values.size(); at += width)
    all.push_back(unsigned_in(entry.values.substr(at, width)));
  return all;
}

std::string_view Directory::text(std::uint16_t tag) const {
  const std::string_view values = find(tag).values;
  return values.substr(0, values.find('\0'));
}

std::string Directory::in_host_order(const Entry& entry) const {
  std::string bytes(entry.values);
  const auto width = static_cast<std::ptrdiff_t>(width_of(entry.type));
  for (auto value = bytes.begin(); is_big_endian_ && value != bytes.end(); value += width)
    std::reverse(value, value + width);
  return bytes;
}

}  // namespace halokit::io
