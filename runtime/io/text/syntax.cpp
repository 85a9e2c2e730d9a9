#include "io/text/syntax.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstring>
#include <string>

#include "core/fail.h"

namespace halokit::io::text {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c & 0x80) != 0; }

std::string_view first_cell(std::string_view text) {
  return text.substr(0, text.find_first_of("\t,;\"\r\n"));
}

/// Whether the # at that place of a line starts a comment, and not a failed value or the number of a label.
bool starts_comment(std::string_view line, std::size_t place) {
  constexpr std::size_t enough = 64;
  const std::string_view rest = line.substr(place, enough), cell = first_cell(rest),
                         before = line.substr(0, line.substr(0, place).find_last_not_of(blanks) + 1);
  if (!before.empty() && is_letter(before.back()) && cell.size() > 1 &&
      std::isdigit(static_cast<unsigned char>(cell[1])) != 0)
    return false;
  for (const char* value : {"#N/A", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!",
                            "#INF0", "#IND0", "#QNAN"}) {
    if (cell.starts_with(value) && !(cell.size() > std::strlen(value) && is_letter(cell[std::strlen(value)])))
      return false;
  }
  if (!may_start_with_error(rest)) return true;
  const std::string_view after = rest.substr(cell.size(), rest.find_first_of("\r\n") - cell.size());
  return !(contains("!?", cell.back()) || contains(cell, '/') || starts_with_number(after) ||
           (cell.back() == '#' && !before.empty() && before.back() == ','));
}

bool ends_line(char c) { return c == '\r' || c == '\n'; }

/// The first line of `text` up to its comment. Within quotes, a # or a line break is part of the cell.
std::string_view first_content(std::string_view text) {
  const std::string_view start = text.substr(std::min(text.find_first_not_of(blanks), text.size()));
  for (const char* opener : {"%", "//", "```"}) {
    if (start.starts_with(opener)) return text.substr(0, 0);
  }
  std::size_t end = 0;
  for (; end < text.size() && !ends_line(text[end]); ++end) {
    if (text[end] == '#' && (end == 0 || text[end - 1] != '#') && starts_comment(text, end)) break;
    // A spreadsheet puts a comment in quotes if it has a comma.
    if (text[end] == '"' && (end == 0 || contains(" \t,;", text[end - 1])) &&
        !text.substr(end).starts_with("\"#")) {
      end += std::max<std::size_t>(quoted_length(text.substr(end)), 1) - 1;
    }
  }
  return text.substr(0, end);
}

std::optional<double> parse_decimal(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string with_point;
  if (contains(text, ',')) {
    with_point = text;
    with_point[text.find(',')] = '.';
    text = with_point;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::string_view trim(std::string_view text, std::string_view unwanted) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

Cells tokens_of(std::string_view text, std::string_view separators) {
  Cells tokens;
  for (std::size_t start = text.find_first_not_of(separators); start != npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    tokens.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return tokens;
}

std::string_view unquoted(std::string_view cell) {
  cell = trim(cell);
  const bool is_quoted = !cell.empty() && quoted_length(cell) == cell.size();
  return is_quoted ? trim(cell.substr(1, cell.size() - 2)) : trim(cell, " \t\"");
}

Cells cells_of(std::string_view text, char delimiter) {
  Cells cells;
  bool quoted = false;
  for (std::size_t start = 0, i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == delimiter && !quoted)) {
      cells.push_back(unquoted(text.substr(start, i - start)));
      start = i + 1;
    } else if (text[i] == '"') {
      quoted = !quoted;
    }
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<double> parse_number(std::string_view cell) {
  const std::size_t slash = cell.find('/');
  if (slash == npos) return parse_decimal(cell);
  const std::optional<double> numerator = parse_decimal(trim(cell.substr(0, slash)));
  const std::optional<double> denominator = parse_decimal(trim(cell.substr(slash + 1)));
  if (!numerator || !denominator || *denominator == 0) return std::nullopt;
  return *numerator / *denominator;
}

bool is_word(std::string_view cell) {
  constexpr std::array missing{"NA", "N/A", "n/a", "null", "NULL", "None"};
  if (cell.starts_with('\'')) return true;  // A spreadsheet's mark for text.
  if (cell.empty() || contains(cell, '#') || parse_number(cell)) return false;
  if (std::find(missing.begin(), missing.end(), cell) != missing.end()) return false;
  if (parse_number(cell.substr(1)) && contains(cell, '.')) return false;  // "O.5", or a dash for a minus.
  if (cell >= "\uff0b" && cell < "\uff1a") return false;  // Starts with a full-width sign or digit.
  if (is_letter(cell.front())) return true;
  const auto both_letters = [](char a, char b) { return is_letter(a) && is_letter(b); };
  return std::adjacent_find(cell.begin(), cell.end(), both_letters) != cell.end();
}

std::size_t quoted_length(std::string_view text) {
  if (!text.starts_with('"')) return 0;
  std::size_t end = text.find('"', 1);
  while (end != npos && text.substr(end).starts_with(R"("")")) end = text.find('"', end + 2);
  return end != npos && (end + 1 == text.size() || contains(" \t,;\r\n", text[end + 1])) ? end + 1 : 0;
}

void skip_line(std::string_view& text) {
  text.remove_prefix(std::find_if(text.begin(), text.end(), ends_line) - text.begin());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
}

bool may_start_with_error(std::string_view text) {
  const std::string_view cell = first_cell(text);
  if (cell.size() < 3 || cell.size() > 32 || cell[0] != '#') return false;
  const auto is_capital = [](char c) { return is_letter(c) && !(c >= 'a' && c <= 'z'); };
  return cell.find_first_not_of('#') == npos ||
         (is_capital(cell[1]) && std::all_of(cell.begin() + 1, cell.end(),
                                             [&](char c) { return is_capital(c) || contains("/0!?.", c); }));
}

bool has_words(std::string_view line) { return std::ranges::any_of(tokens_of(line, any_separator), is_word); }

bool starts_with_number(std::string_view line) {
  line = trim(line, any_separator);
  return parse_number(line.substr(0, line.find_first_of(any_separator))).has_value();
}

std::vector<Line> content_lines(std::string_view text, std::vector<Line>* skipped) {
  std::vector<Line> lines;
  for (std::int64_t number = 1, empty_value = 0; !text.empty();) {
    const std::string_view content = first_content(text);
    // How CSV writers tell a missing value in a single column from a blank line.
    if (content == R"("")") empty_value = number;
    const bool has_content = !trim(content, " \t,;\"\x1a").empty();
    if (empty_value > 0 && (has_content || !lines.empty()) &&
        starts_with_number(has_content ? content : lines.back().text))
      fail("line {}: the value is empty; write 0, or nan if it is missing", empty_value);
    if (has_content) {
      empty_value = 0;
      lines.push_back({content, number});
    } else if (skipped != nullptr) {
      skipped->push_back({text.substr(0, text.find_first_of("\r\n")), number});
    }
    for (const char* end = content.data() + content.size(); !text.empty() && text.data() <= end; ++number)
      skip_line(text);
  }
  return lines;
}

}  // namespace halokit::io::text
