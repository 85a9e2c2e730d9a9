#include <algorithm>

#include "io/messages.h"
#include "io/text/delimited.h"

namespace halokit::io::text {
namespace {

/// Those with numbers from `after` to `before`, which are left out.
Lines lines_between(Lines lines, std::int64_t after, std::int64_t before) {
  const auto first = std::ranges::upper_bound(lines, after, {}, &Line::number);
  return {first, std::max(first, std::ranges::lower_bound(lines, before, {}, &Line::number))};
}

/// "Channel 1" has none, but "rate: 1000" and "gain -3" do.
bool has_value(const Line& line) {
  const auto is_value = [](std::string_view token) {
    return parse_number(token) && token.find_first_of(".-") != npos;
  };
  return std::ranges::any_of(tokens_of(line.text, "=:,;\t({["), starts_with_number) ||
         std::ranges::any_of(tokens_of(line.text, any_separator), is_value);
}

bool is_empty_row(const Line& line, char delimiter) {
  return trim(line.text, any_separator).empty() && delimiter != ' ' && contains(line.text, delimiter);
}

bool is_failed_row(const Line& line, bool is_one_column) {
  const std::string_view text = trim(line.text, any_separator);
  return may_start_with_error(text) && (is_one_column || text.find_first_of(any_separator) != npos);
}

}  // namespace

std::optional<std::int64_t> blank_line_among(const Text& text, Lines rows) {
  std::vector<std::int64_t> numbers;
  for (const Line& line : lines_between(text.skipped, rows.front().number, rows.back().number)) {
    if (trim(line.text).empty()) numbers.push_back(line.number);
  }
  const auto adjoin = [](const Line& a, const Line& b) { return a.number + 1 == b.number; };
  const bool is_spaced = std::ranges::adjacent_find(rows, adjoin) == rows.end();
  return numbers.empty() || is_spaced ? std::nullopt : std::optional(numbers.front());
}

void check_passed_over(const Text& text, Lines headings, Lines rows, char delimiter, bool is_one_column,
                       std::vector<std::string>& remarks) {
  if (const auto first = std::ranges::find_if(headings, has_value); first != headings.end()) {
    remarks.push_back(
        fmt::format("the numbers start in line {}; those above it, as in {}, are taken as settings",
                    rows.front().number, excerpt(trim(first->text))));
  }
  for (const Line& line :
       lines_between(text.skipped, headings.empty() ? 0 : headings.back().number, rows.front().number)) {
    if (!is_failed_row(line, is_one_column) && (headings.empty() || !is_empty_row(line, delimiter))) continue;
    remarks.push_back(fmt::format("line {} is not taken as a missing first row", line.number));
    break;
  }
  std::optional<std::int64_t> parting = blank_line_among(text, rows);
  for (const Line& line : lines_between(text.skipped, rows.front().number, rows.back().number)) {
    if (is_empty_row(line, delimiter))
      fail(
          "line {}: the row is empty; write nan for each missing value, or remove the line if none is "
          "missing",
          line.number);
    if (is_failed_row(line, is_one_column))
      fail("line {}: {} is not a number", line.number, excerpt(trim(line.text)));
    if (!parting && !trim(line.text).empty()) parting = line.number;
  }
  if (parting && is_one_column)
    remarks.push_back(
        fmt::format("the numbers above and below line {} are joined into one column", *parting));
}

}  // namespace halokit::io::text
