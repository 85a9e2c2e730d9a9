#pragma once

#include <filesystem>

namespace halokit::io {

/// Throws what `write_atomically` would for a folder, a missing folder or a lack of permission.
void check_destination(const std::filesystem::path& path);

}  // namespace halokit::io
