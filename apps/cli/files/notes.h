#pragma once

#include <filesystem>
#include <set>

#include "halokit/io.h"

/// What is said on standard error about files, short of an error.
namespace halokit::app {

void warn(std::string_view text);
void note_on(const std::filesystem::path& file, std::string_view text);

/// Passes on what the reader of that file had to remark, and returns the image.
io::Image with_remarks(io::Image image, const std::filesystem::path& file);
/// `io::read_image`, likewise.
io::Image read_numbers(const std::filesystem::path& file, const io::ReadLimits& limits);

/// Names each kind of metadata that is dropped once in a run.
class DropNotes {
 public:
  [[nodiscard]] bool has_news(const std::vector<std::string>& dropped) const;
  void add(const std::filesystem::path& output, const std::vector<std::string>& dropped);

 private:
  std::set<std::string> named_;
};

}  // namespace halokit::app
