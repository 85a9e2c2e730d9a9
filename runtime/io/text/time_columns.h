#pragma once

#include "io/text/sheet.h"

namespace halokit::io::text {

/// A column that says when or where each row was taken.
struct TimeColumn {
  std::size_t column = 0;                 ///< In `Sheet::columns`.
  std::vector<double> values;             ///< Timestamps count seconds from the first.
  std::optional<double> rate;             ///< Rows a second, if its unit is known.
  std::optional<std::size_t> uneven_row;  ///< The first whose step is not the usual one.
};

/// Timestamps; rising numbers that are named as times or indices; and even steps in the leading columns. It
/// leaves a column of numbers to filter.
std::vector<TimeColumn> find_time_columns(const Sheet& sheet);

/// Whether the values are many, and each is higher than the one before.
bool only_rise(const std::vector<double>& values);

}  // namespace halokit::io::text
