#include "io/text/timestamps.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "io/text/syntax.h"

namespace halokit::io::text {

std::optional<ClockTime> clock_time(std::string_view cell) {
  constexpr double minute = 60, hour = 3600, day = 24 * hour;
  constexpr std::string_view digits = "0123456789";
  const std::size_t colon = cell.find(':');
  if (colon == npos || colon == 0) return std::nullopt;
  const std::size_t start = cell.find_last_not_of(digits, colon - 1) + 1;
  const std::size_t end = std::min(cell.find_first_not_of("0123456789:.,", colon), cell.size());
  const Cells fields = tokens_of(cell.substr(start, end - start), ":");
  const std::string_view suffix = trim(cell.substr(end));
  if (start == colon || fields.size() < 2 || fields.size() > 3 || starts_with_number(suffix.substr(0, 1)))
    return std::nullopt;
  double seconds = 0;
  for (const std::string_view field : fields) seconds = seconds * minute + parse_number(field).value_or(NAN);
  if (!std::isfinite(seconds)) return std::nullopt;
  // Spreadsheets show minutes and seconds as 30:05.2.
  if (fields.size() == 2 && fields[1].find_first_not_of(digits) != npos) return ClockTime{seconds, hour};
  const bool has_half_day = suffix.size() >= 2 && contains("apAP", suffix[0]) && contains("mM", suffix[1]);
  return ClockTime{seconds * (fields.size() == 2 ? minute : 1), has_half_day ? day / 2 : day};
}

bool is_timestamp(std::string_view cell) {
  const auto is_date = [&](char mark) {
    return std::ranges::count(cell, mark) == 2 && cell.size() >= 6 &&
           cell.find_first_not_of(std::string("0123456789") + mark) == npos;
  };
  return clock_time(cell) || std::ranges::any_of(std::string_view("-/."), is_date);
}

}  // namespace halokit::io::text
