#pragma once

#include <filesystem>
#include <vector>

namespace halokit::io {

/// The files that are images by name or by content, in numeric order, without hidden ones. Throws for none.
std::vector<std::filesystem::path> images_in(const std::filesystem::path& folder);

}  // namespace halokit::io
