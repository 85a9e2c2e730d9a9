#pragma once

#include "halokit/resample.h"
#include "io/text/time_columns.h"

namespace halokit::app {

/// Signals in the columns of a text file, and the columns that pass through beside them.
class SignalTable {
 public:
  /// `chosen` has the names or the places of the columns to filter. If it is empty, they are all numbers but
  /// times and indices. It says on standard error what it makes of the file, whose bytes must outlive it.
  SignalTable(const std::filesystem::path& path, std::string_view bytes, const io::ReadLimits& limits,
              const std::vector<std::string>& chosen);

  /// A column for each.
  [[nodiscard]] const Array& signals() const { return signals_; }
  /// Empty if there is no header.
  [[nodiscard]] std::vector<std::string> names() const;
  /// From a column of times.
  [[nodiscard]] std::optional<double> rate() const;
  [[nodiscard]] bool has_other_columns() const { return filtered_.size() < sheet_.columns.size(); }

  // These take a result with a column for each channel, and `ratio` times as many rows a second.

  /// As text, with all other columns. `names` are the channels'.
  void write_text(std::ostream& out, char delimiter, const ConstView& result,
                  const std::vector<std::string>& names, Ratio ratio) const;
  /// With the other columns of numbers, in the result's type.
  [[nodiscard]] Array with_numbers(const ConstView& result, Ratio ratio) const;

  /// The names of what an output lacks, which has the other columns of numbers or of text, or not.
  [[nodiscard]] std::vector<std::string> dropped(bool has_numbers, bool has_text) const;

 private:
  using Column = io::text::Sheet::Column;

  void choose(const std::vector<std::string>& chosen);
  void report(const std::filesystem::path& path, bool were_chosen) const;
  [[nodiscard]] const io::text::TimeColumn* times_in(std::size_t column) const;
  [[nodiscard]] std::vector<std::string> cells_for(std::size_t column, const std::vector<std::string>& given,
                                                   std::int64_t rows, Ratio ratio) const;
  /// Calls `other(column)` or `channel(index)` for each column of the output, in order.
  template <class Other, class Channel>
  void for_each_column(std::int64_t channels, const Other& other, const Channel& channel) const;

  io::text::Sheet sheet_;
  std::vector<io::text::TimeColumn> times_;
  std::vector<std::size_t> filtered_;  ///< Among the sheet's columns, in their order.
  Array signals_;
};

}  // namespace halokit::app
