#pragma once

#include "io/text/table.h"

namespace halokit::io::text {

enum class CellKind : char { empty, number, timestamp, word, other };

CellKind kind_of(std::string_view cell);

/// The block of samples among the titles, settings and closing lines of an instrument's export.
struct SampleRows {
  /// The columns of samples are those with numbers in the commonest kind of row. The block is the longest run
  /// of rows with numbers in all of them, and what adjoins it up to the nearest lines of text.
  explicit SampleRows(Lines lines);

  [[nodiscard]] CellKind kind_at(std::size_t place) const {
    return place < model.size() ? model[place] : CellKind::empty;
  }

  Lines headings, rows, footer;
  char delimiter = ',';
  std::vector<CellKind> model;  ///< The cells of a typical row.
};

}  // namespace halokit::io::text
