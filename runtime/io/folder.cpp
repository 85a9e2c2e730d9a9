#include "io/folder.h"

#include <unistd.h>

#include <algorithm>
#include <string>

#include "io/formats.h"
#include "io/input_file.h"
#include "io/messages.h"

namespace halokit::io {
namespace {

namespace fs = std::filesystem;

/// The name counts too, so that a damaged frame is an error and not a gap.
bool is_image(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  // Editors keep backups under these names.
  if (name.starts_with('.') || name.ends_with('~') || name.ends_with(".bak") || entry.is_directory())
    return false;
  if (has_image_extension(entry.path())) return true;
  if (!entry.is_regular_file() || access(entry.path().c_str(), R_OK) != 0) return false;
  const InputFormat* format = find_input_format(InputFile(entry.path()).first(head_size));
  return format != nullptr && format->decode != nullptr;
}

/// A name whose plain order is numeric: each number loses its leading zeros and follows its length.
std::string numeric_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    if (digits == 0) {
      key += name.front() >= 'A' && name.front() <= 'Z' ? static_cast<char>(name.front() - 'A' + 'a')
                                                        : name.front();
    } else {
      const std::size_t zeros = std::min(name.find_first_not_of('0'), digits);
      key += fmt::format("{:03}{}", digits - zeros, name.substr(zeros, digits - zeros));
    }
    name.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return key;
}

}  // namespace

std::vector<fs::path> images_in(const fs::path& folder) {
  return naming_file("read", folder, [&] {
    std::vector<std::pair<std::string, std::string>> keyed;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const std::string name = entry.path().filename();
      if (is_image(entry)) keyed.emplace_back(numeric_key(name), name);
    }
    if (keyed.empty()) fail("the folder has no PNG, PNM, TIFF, JPEG, BMP or NPY file");
    std::sort(keyed.begin(), keyed.end());
    std::vector<fs::path> images;
    images.reserve(keyed.size());
    for (const auto& [key, name] : keyed) images.push_back(folder / name);
    return images;
  });
}

}  // namespace halokit::io
