#pragma once

#include <optional>
#include <string_view>

namespace halokit::io::text {

struct ClockTime {
  double seconds = 0;
  double period = 0;  ///< After which the clock starts again.
};

/// The time of day in a cell such as 12:30:05.25, with any date before it and any zone after it.
std::optional<ClockTime> clock_time(std::string_view cell);

/// Whether it has such a time, or is a date in figures.
bool is_timestamp(std::string_view cell);

}  // namespace halokit::io::text
