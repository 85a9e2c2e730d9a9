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

  [[nodiscard]] bool is_mapped() const { return mapping_ != nullptr; }
  /// Of a pipe: what `first` has read.
  [[nodiscard]] std::string_view kept() const { return streamed_; }
  /// The bytes that follow, which are not kept. Returns fewer than `count` only at the end.
  std::size_t read_on(char* to, std::size_t count);

  /// Drops the mapped pages from the process's memory. They come back when they are read again.
  void release() const;

 private:
  std::size_t read_some(char* to, std::size_t count);

  int descriptor_;
  void* mapping_ = nullptr;
  std::size_t mapped_size_ = 0;
  std::string streamed_;
  bool ended_ = false;
};

}  // namespace halokit::io
