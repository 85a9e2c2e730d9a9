#pragma once

#include <filesystem>

namespace halokit::io {

/// Throws what `write_atomically` would for a folder, a missing folder or a lack of permission.
void check_destination(const std::filesystem::path& path);

/// Where to write what `commit` then puts in a destination's place. Without that call, nothing is left.
/// Errors state the cause; the caller adds the file's name.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& destination);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Whether `path` is the destination itself: a pipe, a device or an open descriptor.
  [[nodiscard]] bool is_direct() const { return descriptor_ < 0; }

  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path path_;
  std::filesystem::path hidden_name_;
  int descriptor_ = -1;
};

}  // namespace halokit::io
