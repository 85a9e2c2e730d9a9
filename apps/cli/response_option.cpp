#include "response_option.h"

#include <fmt/ostream.h>

#include <numbers>

#include "batch.h"
#include "core/fail.h"
#include "core/views.h"
#include "halokit/io.h"
#include "io/formats.h"
#include "ops/signal/design.h"

namespace halokit::app {
namespace {

/// From 0 to the Nyquist frequency. At usual rates, whole and half hertz are then among them.
constexpr std::int64_t frequency_steps = 12000;
constexpr double lowest_decibels = -400;

/// A column of frequencies, and then for each filter its gain in dB and its phase in degrees.
struct ResponseTable {
  std::int64_t columns;
  std::vector<double> numbers = {};

  [[nodiscard]] std::int64_t rows() const { return std::ssize(numbers) / columns; }
  [[nodiscard]] double at(std::int64_t row, std::int64_t column) const {
    return numbers[row * columns + column];
  }
};

/// The gains, over 100 dB from the highest.
void draw_response(std::ostream& out, const ResponseTable& table, std::string_view unit) {
  constexpr double left = 70, top = 20, width = 700, height = 400, range = 100;
  double highest = lowest_decibels;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    for (std::int64_t column = 1; column < table.columns; column += 2)
      highest = std::max(highest, table.at(row, column));
  }
  highest = 10 * std::ceil(highest / 10 + 0.1);
  const double first = table.at(0, 0), last = table.at(table.rows() - 1, 0);
  const auto x_of = [&](double frequency) { return left + width * (frequency - first) / (last - first); };
  const auto y_of = [&](double gain) { return top + height * std::min((highest - gain) / range, 1.0); };

  fmt::print(
      out,
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 470" font-family="sans-serif" font-size="13">
<rect width="800" height="470" fill="white"/>
<text x="{}" y="460" text-anchor="middle">{}</text>
)",
      left + width / 2, unit);
  for (int line = 0; line <= 10; ++line) {
    const double frequency = std::lerp(first, last, line / 10.0), gain = highest - range * line / 10;
    fmt::print(out, R"(<path d="M{0} {2}v{4}M{3} {1}h{5}" stroke="#ddd"/>
<text x="{0}" y="{6}" text-anchor="middle">{7:.6g}</text><text x="{8}" y="{1}" dy="4" text-anchor="end">{9} dB</text>
)",
               x_of(frequency), y_of(gain), top, left, height, width, top + height + 18, frequency, left - 6,
               gain);
  }
  for (std::int64_t column = 1; column < table.columns; column += 2) {
    fmt::print(out, R"svg(<polyline fill="none" stroke="hsl({},70%,40%)" points=")svg",
               (210 + column / 2 * 137) % 360);
    for (std::int64_t row = 0; row < table.rows(); ++row)
      fmt::print(out, "{:.2f},{:.1f} ", x_of(table.at(row, 0)), y_of(table.at(row, column)));
    out << "\"/>\n";
  }
  out << "</svg>\n";
}

}  // namespace

void ResponseOption::add_to(CLI::App& parser) {
  parser
      .add_option("--response", path_,
                  "Also write the filter's frequency response: a table as CSV, or a chart as SVG")
      ->type_name("FILE");
}

void ResponseOption::check(const std::vector<std::filesystem::path>& inputs,
                           const std::filesystem::path& output) const {
  if (path_.empty()) return;
  if (!io::has_extension(path_, ".csv") && !io::has_extension(path_, ".svg"))
    fail("cannot write {:?}: a response goes to .csv or .svg", path_.string());
  check_inputs_survive(inputs, {path_, output});
  io::check_writable(std::filesystem::path(path_).replace_extension(".csv"), {1, 1});
}

void ResponseOption::write_of_taps(const ConstView& taps, std::optional<double> rate) const {
  write(taps.shape.rows, taps.shape.channels == 2, rate, [&](std::int64_t row, double frequency) {
    return response_of_taps(crop_rows(taps, row, 1), frequency);
  });
}

void ResponseOption::write_of_sections(const ConstView& sections, bool zero_phase,
                                       std::optional<double> rate) const {
  write(1, false, rate, [&](std::int64_t /*filter*/, double frequency) {
    const std::complex<double> once = response_of_sections(sections, frequency);
    return zero_phase ? std::norm(once) : once;
  });
}

void ResponseOption::write(std::int64_t filters, bool has_negatives, std::optional<double> rate,
                           const std::function<std::complex<double>(std::int64_t, double)>& response) const {
  if (path_.empty()) return;
  ResponseTable table{1 + 2 * filters};
  for (std::int64_t step = has_negatives ? -frequency_steps : 0; step <= frequency_steps; ++step) {
    table.numbers.push_back(static_cast<double>(step) * rate.value_or(1) / (2 * frequency_steps));
    for (std::int64_t filter = 0; filter < filters; ++filter) {
      const std::complex<double> value = response(filter, static_cast<double>(step) / frequency_steps);
      table.numbers.push_back(std::max(20 * std::log10(std::abs(value)), lowest_decibels));
      table.numbers.push_back(std::arg(value) * 180 / std::numbers::pi);
    }
  }
  if (io::has_extension(path_, ".svg"))
    return io::write_atomically(
        path_, [&](std::ostream& out) { draw_response(out, table, rate ? "Hz" : "cycles a sample"); });
  io::WriteOptions options{.column_names = {"frequency"}};
  for (std::int64_t filter = 0; filter < filters; ++filter) {
    const std::string suffix = filters > 1 ? fmt::format("_{}", filter) : "";
    options.column_names.insert(options.column_names.end(), {"gain_db" + suffix, "phase_degrees" + suffix});
  }
  io::write_image(path_, view(table.numbers.data(), {table.rows(), table.columns}), options);
}

}  // namespace halokit::app
