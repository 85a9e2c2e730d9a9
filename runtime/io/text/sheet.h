#pragma once

#include "io/text/sample_rows.h"

namespace halokit::io::text {

/// A table of signals as instruments and spreadsheets save it: among titles and settings, with columns of
/// text beside those of numbers. It refers to the file's bytes.
class Sheet {
 public:
  struct Column {
    std::size_t place = 0;                   ///< In the file, from 0.
    std::optional<std::int64_t> index = {};  ///< In `numbers`, unless it holds text.
    std::string name = {};
    std::string unit = {};  ///< From a row under the names.
    bool has_timestamps = false;
  };

  Sheet(std::string_view bytes, const ReadLimits& limits);

  /// Of each of those `columns`: as they are written, but with a point for a decimal comma.
  [[nodiscard]] std::vector<std::vector<std::string>> cells_of(const std::vector<std::size_t>& wanted) const;
  /// For a column of numbers.
  [[nodiscard]] std::vector<double> values_of(const Column& column) const;

  Array numbers;  ///< float64, with NaN for a value that is declared missing.
  std::vector<Column> columns;
  bool has_header = false;    ///< If not, names may still come from a comment.
  bool has_settings = false;  ///< Or titles or units: text that is in no column.
  std::vector<std::string> remarks;

 private:
  /// The lines of a column's first and last text, or 0.
  struct Filled {
    std::int64_t first = 0, last = 0;
  };

  void read_header();
  void read_rows(const ReadLimits& limits);
  void find_columns(const std::vector<Filled>& texts);
  /// Whether the column has no name, and is empty in a typical row.
  [[nodiscard]] bool is_spare(std::size_t place) const;

  Text text_;
  std::optional<SampleRows> block_;         ///< None for a literal.
  std::vector<std::string> names_, units_;  ///< By place.
};

/// Whether a column's name, in any case, is usual for times, or else for indices.
bool names_times(std::string_view name);
bool names_indices(std::string_view name);

}  // namespace halokit::io::text
