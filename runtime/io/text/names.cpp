#include "io/text/names.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/formats.h"

namespace halokit::io {
namespace text {
namespace {

std::string in_quotes(std::string_view prefix, std::string_view cell) {
  std::string quoted = '"' + std::string(prefix);
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string take_name(std::string_view& rest, std::string_view ends) {
  std::string name;
  const std::size_t quoted = quoted_length(rest);
  for (std::size_t i = 1; i + 1 < quoted; i += rest[i] == '"' ? 2 : 1) name += rest[i];
  rest.remove_prefix(quoted);
  const std::string_view plain = rest.substr(0, rest.find_first_of(ends));
  // "Lead #1" is a name, but "gain # in dB" ends in a comment.
  const std::size_t comment = plain.starts_with('#') ? 0 : plain.find(" # ");
  rest.remove_prefix(comment == npos ? plain.size() : rest.size());
  return name.append(trim(plain.substr(0, comment)));
}

std::vector<std::string> split_names(std::string_view rest, char delimiter) {
  const std::string ends = std::string("\r\n") + (delimiter == ' ' ? " \t" : std::string(1, delimiter));
  std::vector<std::string> names;
  while (true) {
    rest.remove_prefix(std::min(rest.find_first_not_of(delimiter == '\t' ? " " : blanks), rest.size()));
    names.push_back(take_name(rest, ends));
    if (rest.empty() || contains("\r\n", rest.front())) break;
    rest.remove_prefix(1);
  }
  while (!names.empty() && names.back().empty()) names.pop_back();
  return names;
}

}  // namespace

bool could_run_as_formula(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("' ");
  return first != npos && contains("=+-@\t\r\n", cell[first]);
}

std::vector<std::string> names_in_line(std::string_view text, std::int64_t line, char delimiter) {
  for (; line > 1; --line) skip_line(text);
  std::vector<std::string> names = split_names(text, delimiter);
  const auto is_marked = [](const std::string& name) { return name.starts_with('\''); };
  const bool all_marked = text.starts_with("\"'") && std::all_of(names.begin(), names.end(), is_marked);
  for (std::string& name : names) {
    if (all_marked || (is_marked(name) && could_run_as_formula(name))) name.erase(0, 1);
  }
  return names;
}

std::vector<std::string> read_names(std::string_view text, const HeaderRow& header, std::int64_t columns) {
  std::vector<std::string> names =
      names_in_line(text, header.line, columns == 1 && header.delimiter == ' ' ? ';' : header.delimiter);
  if (std::ssize(names) != header.margin + columns) return {};
  names.erase(names.begin(), names.begin() + header.margin);
  return names;
}

bool needs_marks(const std::vector<std::string>& names, char delimiter) {
  const std::string zeros =
      fmt::format("\n{}\n", fmt::join(std::vector<int>(names.size()), std::string(1, delimiter)));
  for (const bool marked : {false, true}) {
    const std::string table = join_names(names, delimiter, marked) + zeros;
    try {
      if (find_input_format(table) == nullptr && decode_text(table, {}).column_names == names) return marked;
    } catch (const Error&) {
      continue;
    }
  }
  fail("the names of its columns are not text");
}

std::string text_cell(std::string_view text, char delimiter) {
  const bool needs_quotes = contains(text, delimiter) || (text.empty() && delimiter == ' ');
  return needs_quotes && !could_run_as_formula(text) ? in_quotes("", text) : csv_field(text);
}

std::string join_names(const std::vector<std::string>& names, char delimiter, bool marked) {
  std::string row;
  for (const std::string& name : names) {
    if (&name != names.data()) row += delimiter;
    row += marked ? in_quotes("'", name) : text_cell(name, delimiter);
  }
  return row;
}

}  // namespace text

std::string csv_field(std::string_view text) {
  if (text::could_run_as_formula(text)) return text::in_quotes("'", text);
  const bool plain = text.find_first_of(",;\"#\t\r\n") == text::npos && text::trim(text) == text;
  return plain ? std::string(text) : text::in_quotes("", text);
}

}  // namespace halokit::io
