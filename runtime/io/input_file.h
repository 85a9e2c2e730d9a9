#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace halokit::io {

/// The bytes of a file or a pipe. Files are mapped, so that a large image is not held twice.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// The first `count` bytes, or all if there are fewer. Valid until the next call.
  std::string_view first(std::size_t count);

  /// Drops the mapped pages from the process's memory. They come back when they are read again.
  void release() const;

 private:
  int descriptor_;
  void* mapping_ = nullptr;
  std::size_t mapped_size_ = 0;
  std::string streamed_;
  bool ended_ = false;
};

}  // namespace halokit::io
