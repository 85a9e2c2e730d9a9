#include "io/codecs/tiff/libtiff.h"

#include <unistd.h>

#include <algorithm>

#include "io/messages.h"
#include "io/metadata/directory.h"

namespace halokit::io {
namespace {

using Complaint = std::array<char, 256>;

int on_error(TIFF* /*tiff*/, void* kept, const char* /*module*/, const char* format, va_list arguments) {
  Complaint& complaint = *static_cast<Complaint*>(kept);
  if (complaint[0] == '\0') std::vsnprintf(complaint.data(), complaint.size(), format, arguments);
  std::replace(complaint.begin(), complaint.end(), '\n', ' ');
  return 1;
}

/// These decoders only warn when they fill in for damaged data.
int on_warning(TIFF* tiff, void* kept, const char* module, const char* format, va_list arguments) {
  const std::string_view source = module != nullptr ? module : "";
  return source == "JPEGLib" || source.starts_with("Fax") ? on_error(tiff, kept, module, format, arguments)
                                                          : 1;
}

Libtiff& self(thandle_t handle) { return *static_cast<Libtiff*>(handle); }

int no_close(thandle_t /*handle*/) { return 0; }

}  // namespace

Libtiff::Libtiff(std::string_view bytes, std::uint64_t directory) : file_(bytes), bytes_(bytes) {
  const std::size_t word = offset_size(bytes);
  header_ = std::string(bytes.substr(0, word)) + unsigned_bytes(directory, word, bytes.starts_with('M'));
  const auto read = [](thandle_t handle, void* data, tmsize_t count) -> tmsize_t {
    Libtiff& file = self(handle);
    const std::string_view source = file.position_ < file.header_.size() ? file.header_ : file.bytes_;
    if (file.position_ > source.size()) return 0;
    const std::size_t copied = source.copy(static_cast<char*>(data), count, file.position_);
    file.position_ += copied;
    return static_cast<tmsize_t>(copied);
  };
  const auto seek = [](thandle_t handle, toff_t offset, int whence) -> toff_t {
    Libtiff& file = self(handle);
    return file.position_ = offset + (whence == SEEK_SET   ? 0
                                      : whence == SEEK_CUR ? file.position_
                                                           : file.bytes_.size());
  };
  const auto size = [](thandle_t handle) -> toff_t { return self(handle).bytes_.size(); };
  const auto no_write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
  tiff_.reset(TIFFClientOpenExt("file", "r", this, read, no_write, seek, no_close, size, nullptr, nullptr,
                                options().get()));
  header_.clear();
  check(tiff_ != nullptr);
}

Libtiff::Libtiff(const std::filesystem::path& path, bool big)
    : output_(std::fopen(path.c_str(), "w+be"), std::fclose) {
  if (!output_) fail_on_system_error();
  const auto read = [](thandle_t handle, void* data, tmsize_t count) -> tmsize_t {
    Libtiff& file = self(handle);
    const ssize_t done = pread(fileno(file.output_.get()), data, count, static_cast<off_t>(file.position_));
    file.position_ += std::max<ssize_t>(done, 0);
    return done;
  };
  const auto write = [](thandle_t handle, void* data, tmsize_t count) -> tmsize_t {
    Libtiff& file = self(handle);
    for (tmsize_t left = count; left > 0;) {
      const ssize_t done = pwrite(fileno(file.output_.get()), static_cast<char*>(data) + count - left, left,
                                  static_cast<off_t>(file.position_));
      if (done <= 0) return -1;
      left -= done;
      file.end_ = std::max(file.end_, file.position_ += done);
    }
    return count;
  };
  const auto seek = [](thandle_t handle, toff_t offset, int whence) -> toff_t {
    Libtiff& file = self(handle);
    return file.position_ =
               offset + (whence == SEEK_SET   ? 0
                         : whence == SEEK_CUR ? file.position_
                                              : std::exchange(file.next_place_, {}).value_or(file.end_));
  };
  const auto size = [](thandle_t handle) -> toff_t { return self(handle).end_; };
  tiff_.reset(TIFFClientOpenExt("file", big ? "w8" : "w", this, read, write, seek, no_close, size, nullptr,
                                nullptr, options().get()));
  if (!tiff_) fail_on_system_error();
}

Libtiff::Options Libtiff::options() {
  Options options(TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, &complaint_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, &complaint_);
  return options;
}

void Libtiff::check(bool succeeded) {
  if (!succeeded)
    fail("broken or truncated TIFF: {}", complaint_[0] != '\0' ? complaint_.data() : "its data ends early");
  complaint_[0] = '\0';
}

}  // namespace halokit::io
