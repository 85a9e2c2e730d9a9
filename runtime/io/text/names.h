#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/text/table.h"

namespace halokit::io::text {

/// Apostrophes are looked past, so that adding one in writing and removing it in reading loses none.
bool could_run_as_formula(std::string_view cell);

/// What stands between so many numbers in a row. Without its space, the pair "0,5" could be read as one half.
inline std::string_view separator_for(char delimiter, std::int64_t numbers) {
  return delimiter == ' ' ? " " : numbers == 2 ? ", " : ",";
}

/// `csv_field`, for any delimiter.
std::string text_cell(std::string_view text, char delimiter);

/// The cells of that line of `text`, without the marks that `join_names` adds.
std::vector<std::string> names_in_line(std::string_view text, std::int64_t line, char delimiter);

/// The names in the header row of `text`. None if that row is a title, with another number of cells.
std::vector<std::string> read_names(std::string_view text, const HeaderRow& header, std::int64_t columns);

/// Whether a header row must be marked to read back as `names`.
bool needs_marks(const std::vector<std::string>& names, char delimiter);

/// A header row. `marked` puts an apostrophe before each name, so that none reads as a number or a comment.
std::string join_names(const std::vector<std::string>& names, char delimiter, bool marked);

}  // namespace halokit::io::text
