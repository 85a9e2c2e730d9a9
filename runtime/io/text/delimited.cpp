#include "io/text/delimited.h"

#include <algorithm>

#include "io/messages.h"

namespace halokit::io::text {
namespace {

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == npos;
}

std::string_view unsigned_part(std::string_view text) {
  return text.substr(text.find_first_of("+-") == 0 ? 1 : 0);
}

/// "1,234": one and a bit, or over a thousand.
bool may_group_thousands(std::string_view cell) {
  cell = unsigned_part(cell);
  const std::size_t comma = cell.find(',');
  return comma <= 3 && cell.size() == comma + 4 && cell[0] != '0' && all_digits(cell.substr(0, comma)) &&
         all_digits(cell.substr(comma + 1));
}

bool is_marked_as_text(const Line& line) { return line.text.starts_with("\"'"); }

/// Whether only blanks separate two of its values, as in "1,5 2,5" but not in "1, 5" or "1 / 9, 2 / 9".
bool has_blank_separator(const Line& line) {
  const Cells tokens = tokens_of(line.text, blanks);
  const auto apart = [](std::string_view a, std::string_view b) {
    return !contains(",/", a.back()) && !contains(",/", b.front());
  };
  return std::adjacent_find(tokens.begin(), tokens.end(), apart) != tokens.end();
}

/// Decides whether rows like "0,25" are one number each or two, and refuses to guess where both are likely.
bool is_column_of_decimal_commas(Lines headings, Lines rows) {
  const Line* example = nullptr;
  bool proven = false;
  bool usual_as_pairs = rows.size() <= 2;  // "1,2" over "3,4" is a small kernel far more often than two taps.
  for (const Line& row : rows) {
    const std::string_view text = trim(row.text, " \t;");
    if (contains(text, '.') || contains(text, '"') || contains(text, '/') || !parse_number(text))
      return false;
    const std::size_t comma = text.find(',');
    if (comma == npos) continue;
    const std::string_view fraction = text.substr(comma + 1);
    if (comma == 0 || fraction.empty()) return false;
    if (example == nullptr) example = &row;
    // Nobody writes the integers -0 and 05.
    proven |= text.starts_with("-0,") || (fraction.size() > 1 && fraction[0] == '0');
    usual_as_pairs &= !text.starts_with("0,") || fraction == "0";
  }
  if (example == nullptr || proven) return proven;
  if (usual_as_pairs || (!headings.empty() && cells_of(headings.back().text, ',').size() == 2)) return false;
  const auto has_comma = [](const Line& row) { return contains(row.text, ','); };
  const auto odd_row = std::find_if_not(rows.begin(), rows.end(), has_comma);
  fail("line {}: {} is ambiguous: write a decimal point for one number, or a space after the comma for two{}",
       example->number, excerpt(trim(example->text)),
       odd_row == rows.end() ? "" : fmt::format(" (then line {} is ragged)", odd_row->number));
}

std::ptrdiff_t leading_gaps(const Cells& cells) {
  return std::find_if(cells.begin(), cells.end(), [](std::string_view cell) { return !cell.empty(); }) -
         cells.begin();
}

/// A first row with a slip in it must not be dropped as a title.
void check_heading(const Line& line, char delimiter, std::ptrdiff_t columns) {
  if (is_marked_as_text(line)) return;
  // Over a single column, "Channel 1" is a name but "about 0.25" is a value.
  const bool has_fraction = contains(line.text, '.') || (delimiter == ' ' && contains(line.text, ','));
  if (columns == 1 && (has_fraction || delimiter == ' ')) delimiter = has_fraction ? ' ' : ';';
  const Cells cells = split(line, delimiter);
  const auto words = std::count_if(cells.begin(), cells.end(), is_word);
  const auto numbers = std::count_if(cells.begin(), cells.end(),
                                     [](std::string_view cell) { return parse_number(cell).has_value(); });
  const bool numbered_title = numbers == 1 && columns > 2 && std::ssize(cells) != columns;
  if (!starts_with_number(line.text) && (numbers == 0 || words > numbers || numbered_title)) return;
  fail("line {}: {} mixes text and numbers; write a title without numbers, and a row without text",
       line.number, excerpt(trim(line.text)));
}

/// Refuses a table whose header shows that it has a column more, or one less, than it seems to.
void check_names(const Line& header, const Line& row, char delimiter, std::ptrdiff_t margin,
                 std::ptrdiff_t columns) {
  if (is_marked_as_text(header)) return;
  const Cells names = split(header, delimiter);
  if (leading_gaps(names) == margin + 1 && std::ssize(names) == margin + columns) {
    fail("line {}: the first column has no name, so it may be an index; name it or leave it out",
         header.number);
  }
  const std::ptrdiff_t cells_in_row = std::count(row.text.begin(), row.text.end(), delimiter) + 1;
  if (delimiter != ' ' && std::ssize(names) == cells_in_row && cells_in_row - leading_gaps(names) > columns) {
    fail("line {}: column {} has no values; fill it or leave it out", header.number,
         excerpt(leading_gaps(names) < margin ? names[leading_gaps(names)] : names.back()));
  }
}

std::optional<HeaderRow> find_header(Lines headings, char delimiter, std::ptrdiff_t margin,
                                     std::ptrdiff_t columns) {
  auto header = std::find_if_not(headings.rbegin(), headings.rend(), is_underline);
  if (header == headings.rend() || header->text.starts_with("sep=")) return std::nullopt;
  // Instruments write a row of units under the names.
  const auto above = std::next(header);
  if (delimiter != ' ' && columns > 1 && above != headings.rend() && above->number + 1 == header->number &&
      std::ssize(split(*above, delimiter)) == margin + columns) {
    header = above;
  }
  return HeaderRow{header->number, delimiter, margin};
}

}  // namespace

bool is_underline(const Line& line) { return line.text.size() >= 3 && trim(line.text, "-=_* \t").empty(); }

char choose_delimiter(Lines headings, Lines rows) {
  const auto any_row = [&](const auto& test) { return std::any_of(rows.begin(), rows.end(), test); };
  const auto tabs_in = [](const Line& row) { return std::count(row.text.begin(), row.text.end(), '\t'); };
  if (any_row([](const Line& row) { return contains(trim(row.text, " \t;"), ';') || row.text[0] == ';'; }))
    return ';';
  if (any_row(has_blank_separator)) {
    // A spreadsheet has the same tabs in every row, and two together mean a gap. Typed tabs only align.
    const bool regular = !any_row([&](const Line& row) { return tabs_in(row) != tabs_in(rows.front()); });
    return regular && contains(trim(rows.front().text), '\t') ? '\t' : ' ';
  }
  return is_column_of_decimal_commas(headings, rows) ? ' ' : ',';
}

Cells split(const Line& line, char delimiter) {
  // MATLAB's habit leaves a semicolon at the end of each row.
  const std::string_view text = line.text.substr(0, line.text.find_last_not_of(" \t;") + 1);
  if (delimiter != ' ') return cells_of(text, delimiter);
  Cells cells;
  for (std::string_view rest = trim(text); !rest.empty(); rest = trim(rest)) {
    // A spreadsheet may put a whole row of numbers in quotes.
    const std::size_t quoted = quoted_length(rest);
    const bool is_text = quoted > 0 && !std::ranges::all_of(tokens_of(rest.substr(0, quoted), " \t\""),
                                                            [](std::string_view token) {
                                                              return parse_number(token).has_value();
                                                            });
    const std::string_view cell = rest.substr(0, is_text ? quoted : rest.find_first_of(blanks));
    rest.remove_prefix(cell.size());
    if (!trim(cell, "\"").empty() || cell.size() == 2) cells.push_back(unquoted(cell));
  }
  return cells;
}

void DecimalMarks::note(std::string_view cell, std::int64_t line) {
  if (contains(cell, '.')) point_ = {cell, line};
  if (contains(cell, ',')) {
    if (comma_.number == 0) comma_ = {cell, line};
    commas_are_decimal_ |= !may_group_thousands(cell);
  }
  if (point_.number != 0 && comma_.number != 0) {
    fail(
        "line {}: {} has a comma but {} (line {}) has a point; use one decimal mark and no separator of "
        "thousands",
        comma_.number, excerpt(comma_.text), excerpt(point_.text), point_.number);
  }
}

void DecimalMarks::check_not_thousands(char delimiter) const {
  // Semicolons are what spreadsheets write where the comma is the decimal mark.
  if (delimiter == ';' || comma_.number == 0 || commas_are_decimal_) return;
  fail("line {}: {} is ambiguous: write a decimal point, or leave out the separator of thousands",
       comma_.number, excerpt(comma_.text));
}

Table read_delimited(const Text& text) {
  const std::vector<Line>& lines = text.lines;
  Table table;
  if (lines.empty()) return table;
  const auto first_row = std::find_if(lines.begin(), lines.end(), [](const Line& line) {
    return !has_words(line.text) && !is_underline(line);
  });
  if (first_row == lines.end()) {
    fail(
        "line {}: {} has text in it, as has every line before; rows must hold only numbers, except in "
        "the signals of fir, iir and resample",
        lines.back().number, excerpt(trim(lines.back().text)));
  }
  const Lines headings = Lines(lines).first(first_row - lines.begin());
  const Lines rows = Lines(lines).subspan(headings.size());
  // Text further down is an error in its own line, and must not sway the choice.
  const char delimiter = choose_delimiter(
      headings,
      rows.first(std::find_if(rows.begin(), rows.end(), [](const Line& row) { return has_words(row.text); }) -
                 rows.begin()));

  // A sheet's table may start in a later column.
  std::ptrdiff_t margin = std::ssize(first_row->text);
  for (const Line& row : rows) {
    if (margin > 0) margin = std::min(margin, leading_gaps(split(row, delimiter)));
  }
  const std::ptrdiff_t columns = std::ssize(split(*first_row, delimiter)) - margin;
  for (const Line& heading : headings) check_heading(heading, delimiter, columns);
  if (headings.empty() && rows.size() == 1 && margin > 0) margin = 0;  // Nothing shows that it is not a gap.
  if (!headings.empty()) check_names(headings.back(), *first_row, delimiter, margin, columns);
  table.header = find_header(headings, delimiter, margin, columns);

  DecimalMarks marks;
  for (const Line& row : rows) {
    const Cells cells = split(row, delimiter);
    for (const std::string_view cell : std::span(cells).subspan(margin)) {
      table.add(cell, row.number);
      marks.note(cell, row.number);
    }
    table.end_row();
  }
  marks.check_not_thousands(delimiter);
  check_passed_over(text, headings, rows, delimiter, columns == 1, table.remarks);
  return table;
}

}  // namespace halokit::io::text
