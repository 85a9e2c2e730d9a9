#include "io/text/table.h"

#include <algorithm>

#include "io/codec.h"
#include "io/messages.h"

namespace halokit::io::text {

void Table::add(std::string_view cell, std::int64_t line) {
  if (cell.empty())
    fail("line {}: value {} is empty; write 0, or nan if it is missing", line, open_columns_ + 1);
  const std::optional<double> value = parse_number(cell);
  if (!value) {
    fail("line {}: {} is not a number{}", line, excerpt(cell),
         is_word(cell)
             ? "; if it starts other numbers, such as a denominator, save those in a file of their own"
             : "");
  }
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

std::optional<double> declared_no_data(Lines lines) {
  constexpr std::size_t most_settings = 1000;
  for (const Line& line : lines.first(std::min(lines.size(), most_settings))) {
    if (starts_with_number(line.text)) break;
    const Cells tokens = tokens_of(line.text, " \t,;:=\"");
    if (tokens.size() < 2) continue;
    std::string key = lower_case(line.text.substr(0, tokens.back().data() - line.text.data()));
    std::erase_if(key, [](char letter) { return letter < 'a' || letter > 'z'; });
    const bool declares =
        key == "nodata" || key == "nodatavalue" || key == "missingvalue" || key == "fillvalue";
    if (declares && parse_number(tokens.back())) return parse_number(tokens.back());
  }
  return std::nullopt;
}

}  // namespace halokit::io::text
