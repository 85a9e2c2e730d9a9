#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "halokit/io.h"
#include "io/text/syntax.h"

namespace halokit::io::text {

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

 private:
  std::vector<double> values_;
  std::int64_t columns_ = 0;
  std::int64_t open_columns_ = 0;
  std::int64_t first_row_line_ = 0;
  std::int64_t open_row_line_ = 0;
};

/// Reads rows of delimited numbers, under any title or header rows.
Table read_delimited(const std::vector<Line>& lines);

/// Reads a MATLAB or NumPy literal, under any titles. Empty if the lines do not start with one.
std::optional<Table> read_brackets(const std::vector<Line>& lines);

}  // namespace halokit::io::text
