#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/text/table.h"

namespace halokit::io::text {

/// The names in the header row of `text`. None if that row is a title, with another number of cells.
std::vector<std::string> read_names(std::string_view text, const HeaderRow& header, std::int64_t columns);

/// A header row. `marked` puts an apostrophe before each name, so that none reads as a number or a comment.
std::string join_names(const std::vector<std::string>& names, char delimiter, bool marked);

}  // namespace halokit::io::text
