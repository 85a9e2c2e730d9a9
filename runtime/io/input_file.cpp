#include "io/input_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "io/messages.h"

namespace halokit::io {

InputFile::InputFile(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail_on_system_error();
  struct stat status {};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) return;
  void* mapping = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor_, 0);
  if (mapping == MAP_FAILED) return;
  mapping_ = mapping;
  mapped_size_ = status.st_size;
}

InputFile::~InputFile() {
  if (mapping_ != nullptr) munmap(mapping_, mapped_size_);
  close(descriptor_);
}

void InputFile::release() const {
  if (mapping_ != nullptr) madvise(mapping_, mapped_size_, MADV_DONTNEED);
}

std::string_view InputFile::first(std::size_t count) {
  if (mapping_ != nullptr)
    return std::string_view(static_cast<char*>(mapping_), mapped_size_).substr(0, count);
  std::array<char, 1 << 16> block;
  while (!ended_ && streamed_.size() < count)
    streamed_.append(block.data(), read_some(block.data(), block.size()));
  return std::string_view(streamed_).substr(0, count);
}

std::size_t InputFile::read_on(char* to, std::size_t count) {
  std::size_t done = 0;
  while (!ended_ && done < count) done += read_some(to + done, count - done);
  return done;
}

std::size_t InputFile::read_some(char* to, std::size_t count) {
  const ssize_t received = read(descriptor_, to, count);
  if (received < 0 && errno != EINTR) fail_on_system_error();
  ended_ = received == 0;
  return std::max<ssize_t>(received, 0);
}

}  // namespace halokit::io
