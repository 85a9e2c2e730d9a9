#include "io/text/table.h"

#include <algorithm>

#include "io/codec.h"
#include "io/messages.h"

namespace halokit::io::text {

void Table::add(std::string_view cell, std::int64_t line) {
  if (cell.empty()) fail("line {}: value {} is empty; write 0 if that is meant", line, open_columns_ + 1);
  const std::optional<double> value = parse_number(cell);
  if (!value)
    fail("line {}: {} is not a number{}", line, excerpt(cell),
         is_word(cell) ? "; put # before any text" : "");
  if (open_columns_++ == 0) open_row_line_ = line;
  values_.push_back(*value);
}

void Table::end_row() {
  if (open_columns_ == 0) return;
  if (columns_ == 0) {
    columns_ = open_columns_;
    first_row_line_ = open_row_line_;
  }
  if (open_columns_ != columns_) {
    fail("line {}: ragged rows: this one has length {}, but the first (line {}) has length {}",
         open_row_line_, open_columns_, first_row_line_, columns_);
  }
  open_columns_ = 0;
}

Array Table::to_array(const ReadLimits& limits) const {
  if (columns_ == 0) fail("line 1: it is empty: there are no numbers from here to its end");
  const Shape shape{std::ssize(values_) / columns_, columns_};
  check_claimed_shape(shape, limits);
  Array array(shape, DType::float64);
  std::copy(values_.begin(), values_.end(), static_cast<double*>(array.data()));
  return array;
}

}  // namespace halokit::io::text
