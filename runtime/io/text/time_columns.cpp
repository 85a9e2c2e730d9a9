#include "io/text/time_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "io/text/timestamps.h"

namespace halokit::io::text {
namespace {

/// Fewer may rise evenly by chance.
constexpr std::size_t fewest_unnamed_times = 8;

/// In seconds, from "Time (ms)", "t_us" or "Second".
std::optional<double> unit_of_time(const Sheet::Column& column) {
  constexpr std::pair<std::string_view, double> units[] = {{"s", 1},
                                                           {"sec", 1},
                                                           {"secs", 1},
                                                           {"second", 1},
                                                           {"seconds", 1},
                                                           {"ms", 1e-3},
                                                           {"msec", 1e-3},
                                                           {"millis", 1e-3},
                                                           {"millisecond", 1e-3},
                                                           {"milliseconds", 1e-3},
                                                           {"us", 1e-6},
                                                           {"\u00b5s", 1e-6},
                                                           {"\u03bcs", 1e-6},
                                                           {"usec", 1e-6},
                                                           {"micros", 1e-6},
                                                           {"microseconds", 1e-6},
                                                           {"ns", 1e-9},
                                                           {"ps", 1e-12},
                                                           {"min", 60},
                                                           {"minutes", 60},
                                                           {"h", 3600},
                                                           {"hours", 3600},
                                                           {"days", 86400}};
  const std::string text = lower_case(column.unit.empty() ? column.name : column.unit);
  // A speed in m/s is no time, though "t/s" is one.
  if (const std::size_t slash = text.find('/'); slash != npos && !names_times(text.substr(0, slash)))
    return std::nullopt;
  const Cells words = tokens_of(text, " _/.()[]");
  for (const auto& [name, seconds] : units) {
    if (!words.empty() && words.back() == name) return seconds;
  }
  return std::nullopt;
}

bool has_unit(const Sheet::Column& column) {
  return !column.unit.empty() || column.name.find_first_of("([") != npos;
}

/// `leads` is whether no channel comes before it.
bool is_named_as_times(const Sheet::Column& column, bool leads) {
  const bool has_unit_of_time = unit_of_time(column).has_value();
  if (has_unit(column) && has_unit_of_time) return true;
  // T1 may be a temperature, and h a height.
  const std::string_view word =
      trim(std::string_view(column.name).substr(0, column.name.find_first_of("([")), " 0123456789");
  if (word.size() == 1) return leads && !has_unit(column) && (column.name == "t" || column.name == "s");
  return has_unit_of_time || names_times(column.name);
}

/// The last decimal place that any of the steps has.
double last_place(const std::vector<double>& steps, double usual) {
  double place = std::pow(10, std::floor(std::log10(usual)));
  const auto is_multiple = [&](double step) {
    return std::abs(step / place - std::round(step / place)) < 1e-3;
  };
  while (place > usual / 100 && !std::ranges::all_of(steps, is_multiple)) place /= 10;
  return place;
}

/// The number with the fewest digits within that share of `value`.
double simplest_near(double value, double tolerance) {
  for (int digits = 0;; ++digits) {
    const double rounded = *parse_number(fmt::format("{:.{}e}", value, digits));
    if (std::abs(rounded - value) <= tolerance * value) return rounded;
  }
}

struct Steps {
  explicit Steps(std::vector<double> values) {
    const auto is_missing = [](double value) { return !std::isfinite(value); };
    if (const auto missing = std::ranges::find_if(values, is_missing);
        missing != values.end() && values.size() > 1)
      uneven_row = std::max<std::ptrdiff_t>(missing - values.begin(), 1);
    std::erase_if(values, is_missing);
    const double span = values.empty() ? 0 : values.back() - values.front();
    if (!(span > 1e-200 && span < 1e200)) return;
    std::vector<double> steps(values.size() - 1);
    std::transform(values.begin() + 1, values.end(), values.begin(), steps.begin(), std::minus());
    const auto count = static_cast<double>(steps.size());
    const double mean = span / count;
    std::vector<double> sorted = steps;
    std::ranges::nth_element(sorted, sorted.begin() + (std::ssize(sorted) - 1) / 2);
    const double median = sorted[(sorted.size() - 1) / 2];
    usual = median > mean / 1000 ? median : mean;
    // Times are rounded as they are written.
    const double place = last_place(steps, usual);
    const double slack = std::max(0.05 * usual, usual > 1.5 * place ? 1.01 * place : 0);
    double even = 0, sum = 0, rising = 0, furthest = 0;
    for (std::size_t row = 0; row < steps.size(); ++row) {
      const bool is_even = std::abs(steps[row] - usual) <= slack;
      if (!is_even && !uneven_row) uneven_row = row + 1;
      even += is_even ? 1 : 0;
      sum += is_even ? steps[row] : 0;
      rising += steps[row] >= 0 ? 1 : 0;
      furthest = std::max(furthest, std::abs(values[row] - values.front() - mean * static_cast<double>(row)));
    }
    mostly_rise = rising >= 0.9 * count;
    are_mostly_even = even >= 0.9 * count;
    usual = are_mostly_even ? sum / even : mean;
    tolerance = uneven_row ? 1e-4 : std::clamp(2 * furthest / span, 1e-9, 1e-3);
  }

  double usual = 0;
  double tolerance = 0;  ///< Of that, as a share.
  bool mostly_rise = false, are_mostly_even = false;
  std::optional<std::size_t> uneven_row;
};

TimeColumn time_column(std::size_t column, std::vector<double> values, const Steps& steps,
                       std::optional<double> unit) {
  const auto rate = unit && steps.usual > 0
                        ? std::optional(simplest_near(1 / (steps.usual * *unit), steps.tolerance))
                        : std::nullopt;
  return {column, std::move(values), rate, steps.uneven_row};
}

/// Empty unless all cells have a time of day.
std::vector<double> seconds_since_first(const std::vector<std::string>& cells) {
  std::vector<double> seconds;
  for (std::optional<ClockTime> before; const std::string& cell : cells) {
    const std::optional<ClockTime> now = clock_time(cell);
    if (!now) return {};
    seconds.push_back(before ? seconds.back() + std::remainder(now->seconds - before->seconds, now->period)
                             : 0);
    before = now;
  }
  return seconds;
}

}  // namespace

bool only_rise(const std::vector<double>& values) {
  return values.size() >= fewest_unnamed_times &&
         std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

std::vector<TimeColumn> find_time_columns(const Sheet& sheet) {
  std::vector<TimeColumn> found;
  std::int64_t numeric = 0;  // Of those.
  for (std::size_t place = 0; place < sheet.columns.size(); ++place) {
    const Sheet::Column& column = sheet.columns[place];
    if (column.has_timestamps) {
      const std::vector<double> seconds = seconds_since_first(sheet.cells_of({place}).front());
      if (!seconds.empty()) found.push_back(time_column(place, seconds, Steps(seconds), 1));
    }
    if (!column.index || numeric + 1 == sheet.numbers.shape().columns) continue;
    const bool leads = *column.index == numeric, is_nameless = column.name.empty();
    const bool is_timed = is_named_as_times(column, leads);
    const bool counts =
        names_indices(column.name) || names_indices(column.unit) || (sheet.has_header && is_nameless);
    if (!is_timed && !counts && !leads && !(numeric > 0 && is_nameless)) continue;

    std::vector<double> values = sheet.values_of(column);
    const Steps steps(values);
    // After an index may come the times, and each channel may repeat those.
    const bool stands_as_times = (leads && (numeric == 0 || (is_nameless && !found.back().rate))) ||
                                 (!found.empty() && values == found.back().values);
    const bool is_even =
        steps.are_mostly_even && (counts || (stands_as_times && values.size() >= fewest_unnamed_times));
    if (!is_even && !(is_timed && steps.mostly_rise)) continue;
    // Whole numbers without a unit are as often milliseconds or indices.
    const bool has_fractions =
        std::ranges::any_of(values, [](double value) { return value != std::floor(value); });
    const bool are_seconds = has_fractions && (is_timed || is_nameless) && !has_unit(column);
    std::optional<double> unit = is_timed ? unit_of_time(column) : std::nullopt;
    if (!unit && are_seconds) unit = 1;
    found.push_back(time_column(place, std::move(values), steps, unit));
    ++numeric;
  }
  return found;
}

}  // namespace halokit::io::text
