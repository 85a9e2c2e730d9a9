#include "io/text/time_columns.h"
#include "target.h"

void halokit::io::fuzz::parse(std::string_view bytes) {
  const text::Sheet sheet(bytes, limits);
  const Shape shape = sheet.numbers.shape();
  std::int64_t left_to_filter = shape.columns;
  require(std::ssize(sheet.cells_of({0, sheet.columns.size() - 1}).back()) == shape.rows);
  for (const text::TimeColumn& times : text::find_time_columns(sheet)) {
    require(std::ssize(times.values) == shape.rows && times.rate.value_or(1) > 0);
    if (sheet.columns[times.column].index) --left_to_filter;
  }
  require(left_to_filter > 0);
}
