#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "halokit/io.h"
#include "io/text/syntax.h"

namespace halokit::io::text {

/// The lines of a text file.
struct Text {
  /// Throws for what is not UTF-8 text, or is over the limit.
  Text(std::string_view bytes, const ReadLimits& limits);
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  std::string_view original;         ///< Without a BOM.
  std::string plain;                 ///< Without typographic signs and block comments, line for line.
  std::vector<Line> lines, skipped;  ///< Of that, as `content_lines` gives them.
};

/// Where the names of a table's columns may stand.
struct HeaderRow {
  std::int64_t line = 0;
  char delimiter = ',';     ///< A space stands for any run of blanks.
  std::int64_t margin = 0;  ///< Empty columns before the table.
};

/// Collects rows of numbers, and refuses what is ragged or not a number with its line.
class Table {
 public:
  /// Adds to the open row.
  void add(std::string_view cell, std::int64_t line);

  /// Closes the open row, if it has any numbers.
  void end_row();

  [[nodiscard]] Array to_array(const ReadLimits& limits) const;

  std::optional<HeaderRow> header;
  std::vector<std::string> remarks;  ///< On what was passed over, but might have been meant to count.

 private:
  std::vector<double> values_;
  std::int64_t columns_ = 0;
  std::int64_t open_columns_ = 0;
  std::int64_t first_row_line_ = 0;
  std::int64_t open_row_line_ = 0;
};

/// Reads rows of delimited numbers, under any title or header rows.
Table read_delimited(const Text& text);

/// From a setting above the numbers, such as "NODATA_value -9999".
std::optional<double> declared_no_data(Lines lines);

/// Reads the one list that is assigned to a name, as in C and in coefficient files. Empty if there is none,
/// or it is in brackets. Unless `takes_bare_lists`, it must be in braces or follow a radix.
std::optional<Table> read_assignments(const std::vector<Line>& lines, bool takes_bare_lists);

/// Reads a MATLAB or NumPy literal, under any titles. Empty if the lines do not start with one.
std::optional<Table> read_brackets(const std::vector<Line>& lines);

}  // namespace halokit::io::text
