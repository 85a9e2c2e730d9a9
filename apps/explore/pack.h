#pragma once

#include "explore/request.h"

/// A folder of compiled candidates, with pack.json to say what they are.
namespace halokit::explore {

/// Makes the folder, which must be new or empty.
void start_pack(const std::filesystem::path& folder);

/// With `to_cache`, running the pack puts its winner in that machine's cache.
void finish_pack(const Request& request, bool to_cache, const std::vector<Json>& candidates);

}  // namespace halokit::explore
