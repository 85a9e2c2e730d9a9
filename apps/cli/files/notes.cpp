#include "files/notes.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "io/metadata/metadata.h"

namespace halokit::app {

void warn(std::string_view text) { fmt::print(stderr, "halokit: warning: {}\n", text); }

void note_on(const std::filesystem::path& file, std::string_view text) {
  fmt::print(stderr, "halokit: note: {:?}: {}\n", file.string(), text);
}

io::Image with_remarks(io::Image image, const std::filesystem::path& file) {
  if (!image.metadata) return image;
  for (const std::string& remark : image.metadata->remarks) note_on(file, remark);
  return image;
}

io::Image read_numbers(const std::filesystem::path& file, const io::ReadLimits& limits) {
  return with_remarks(io::read_image(file, limits), file);
}

bool DropNotes::has_news(const std::vector<std::string>& dropped) const {
  return !std::ranges::all_of(dropped, [&](const std::string& name) { return named_.contains(name); });
}

void DropNotes::add(const std::filesystem::path& output, const std::vector<std::string>& dropped) {
  std::vector<std::string> news;
  for (const std::string& name : dropped) {
    if (named_.insert(name).second) news.push_back(name);
  }
  if (!news.empty()) note_on(output, fmt::format("dropped from the input: {}", fmt::join(news, "; ")));
}

}  // namespace halokit::app
