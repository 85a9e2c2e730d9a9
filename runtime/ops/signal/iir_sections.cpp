#include <cmath>
#include <numbers>

#include "core/fail.h"
#include "halokit/iir.h"
#include "ops/signal/design.h"

namespace halokit {
namespace {

/// b0, b1, b2, a0, a1, a2
using SectionRow = std::array<double, 6>;
using Complex = std::complex<double>;

constexpr int max_order = 64;

SectionRow notch_section(std::string_view design, double rate) {
  const std::vector<double> numbers = design_numbers(design, "HZ or notch:HZ,Q", 1, 2);
  const double frequency = checked_cutoff(numbers.front(), rate),
               quality = numbers.size() > 1 ? numbers.back() : 30;
  if (!(quality > frequency && std::isfinite(quality)))
    fail("the notch's Q is {}, but it must be narrower than the Nyquist frequency: Q > {:.3g}", quality,
         frequency);
  const double gain = 1 / (1 + std::tan(std::numbers::pi / 2 * frequency / quality));
  const double middle = -2 * gain * std::cos(std::numbers::pi * frequency);
  return {gain, middle, gain, 1, middle, 2 * gain - 1};
}

/// The analogue poles, on a circle, are moved to the band and then through the bilinear transform. Each
/// section has a gain of 1 in the pass band, and the sharpest comes last.
std::vector<SectionRow> butterworth_sections(const FirDesign& design, int order) {
  if (order < 1 || order > max_order) fail("the order must be from 1 to {}, not {}", max_order, order);
  const Band band(design);
  const double low = std::tan(std::numbers::pi / 2 * band.low),
               high = std::tan(std::numbers::pi / 2 * band.high);
  const double centre = 2 * std::atan(std::sqrt(low * high));
  const bool has_two_edges = band.low > 0;
  const double passed = design.band == FirBand::highpass ? 1
                        : band.is_stopped                ? 0
                                                         : centre / std::numbers::pi;

  std::vector<SectionRow> sections;
  const auto add = [&](Complex first, std::optional<Complex> second) {
    const auto digital = [](Complex pole) { return (1.0 + pole) / (1.0 - pole); };
    const Complex p = digital(first), q = second ? digital(*second) : 0;
    const double side = band.is_stopped ? -1 : 1;
    SectionRow row = !second           ? SectionRow{1, side, 0}
                     : !has_two_edges  ? SectionRow{1, 2 * side, 1}
                     : band.is_stopped ? SectionRow{1, -2 * std::cos(centre), 1}
                                       : SectionRow{1, 0, -1};
    row[3] = 1;
    row[4] = -(p + q).real();
    row[5] = (p * q).real();
    const double gain = std::abs(response_of_sections(view(row.data(), {1, 6}), passed));
    for (const int k : {0, 1, 2}) row.at(k) /= gain;
    sections.push_back(row);
  };
  for (int step = 1 - order % 2; step < order; step += 2) {
    const Complex unit = -std::polar(1.0, std::numbers::pi * step / (2 * order));
    const Complex pole = (high - low) * (band.is_stopped ? 1.0 / unit : unit);
    const Complex apart = std::sqrt(pole * pole / 4.0 - low * high);
    if (!has_two_edges) {
      add(pole, step == 0 ? std::nullopt : std::optional(std::conj(pole)));
    } else if (step == 0) {
      add(pole / 2.0 + apart, pole / 2.0 - apart);
    } else {
      for (const Complex own : {pole / 2.0 + apart, pole / 2.0 - apart}) add(own, std::conj(own));
    }
  }
  return sections;
}

}  // namespace

Array iir_sections(std::string_view design, double rate, int order) {
  return as_operation("iir", [&] {
    if (!names_sections(design)) fail("{:?} is none of {}", design, section_designs);
    const std::vector<SectionRow> rows =
        design.starts_with("notch:") ? std::vector{notch_section(design, rate)}
                                     : butterworth_sections(parse_band(design, "butter-", rate), order);
    Array sections({std::ssize(rows), 6}, DType::float64);
    std::ranges::copy(rows, static_cast<SectionRow*>(sections.data()));
    return sections;
  });
}

}  // namespace halokit
