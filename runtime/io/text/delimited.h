#pragma once

#include "io/text/table.h"

/// What plain tables and sheets of signals share.
namespace halokit::io::text {

/// For rows of numbers alone. A space stands for any run of blanks.
char choose_delimiter(Lines headings, Lines rows);

Cells split(const Line& line, char delimiter);

bool is_underline(const Line& line);

/// Throws for a row that is missing among `rows`, and remarks on what else could have been a sample: in the
/// `text` that is skipped, and in the `headings`.
void check_passed_over(const Text& text, Lines headings, Lines rows, char delimiter, bool is_one_column,
                       std::vector<std::string>& remarks);

/// The first blank line among `rows`, unless there is one after each.
std::optional<std::int64_t> blank_line_among(const Text& text, Lines rows);

/// Holds all cells to one decimal mark, and to commas that cannot be separators of thousands.
class DecimalMarks {
 public:
  void note(std::string_view cell, std::int64_t line);
  void check_not_thousands(char delimiter) const;

 private:
  Line point_;
  Line comma_;
  bool commas_are_decimal_ = false;
};

}  // namespace halokit::io::text
