#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace halokit::io::text {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view blanks = " \t";
constexpr std::string_view any_separator = " \t,;\"";

struct Line {
  std::string_view text;
  std::int64_t number = 0;
};

using Lines = std::span<const Line>;
using Cells = std::vector<std::string_view>;

inline bool contains(std::string_view text, char wanted) { return text.find(wanted) != npos; }

std::string_view trim(std::string_view text, std::string_view unwanted = blanks);

std::string lower_case(std::string_view text);

/// The non-empty parts between runs of `separators`.
Cells tokens_of(std::string_view text, std::string_view separators);

/// Trimmed, and without its outer quotes. Those inside it stay doubled.
std::string_view unquoted(std::string_view cell);

/// The cells between single delimiters outside quotes, trimmed and unquoted, without the empty ones at the
/// end.
Cells cells_of(std::string_view text, char delimiter);

/// A decimal number with a point or a comma, a fraction of two of them, `nan` or `inf`.
std::optional<double> parse_number(std::string_view cell);

/// Whether a cell reads as a name: not as a number, a mistyped number or a mark for a missing one.
bool is_word(std::string_view cell);

/// The length of the quoted cell that starts `text`, with both quotes; 0 if none does. It may span lines.
std::size_t quoted_length(std::string_view text);

/// Removes the rest of the line from `text`, with its ending.
void skip_line(std::string_view& text);

/// Whether it starts with a cell such as #REF, #NV or #####, which a spreadsheet prints for a failed value.
bool may_start_with_error(std::string_view text);

bool has_words(std::string_view line);
bool starts_with_number(std::string_view line);

/// The lines that hold more than separators, without their comments. The others are added to `skipped`.
std::vector<Line> content_lines(std::string_view text, std::vector<Line>* skipped = nullptr);

}  // namespace halokit::io::text
