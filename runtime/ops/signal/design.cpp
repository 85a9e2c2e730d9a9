#include "ops/signal/design.h"

#include <charconv>
#include <cmath>
#include <numbers>

#include "core/fail.h"
#include "core/views.h"
#include "ops/names.h"

namespace halokit {

std::vector<double> design_numbers(std::string_view design, std::string_view form, std::size_t fewest,
                                   std::size_t most) {
  const std::size_t colon = design.find(':');
  std::vector<double> numbers;
  const char* const end = design.data() + design.size();
  std::from_chars_result parsed{design.data() + colon, {}};
  while (parsed.ec == std::errc{} && parsed.ptr != end && (numbers.empty() || *parsed.ptr == ','))
    parsed = std::from_chars(parsed.ptr + 1, end, numbers.emplace_back());
  if (parsed.ec != std::errc{} || parsed.ptr != end || numbers.size() < fewest || numbers.size() > most)
    fail("{:?} must be written {}:{}, in Hz", design, design.substr(0, colon), form);
  return numbers;
}

bool names_band(std::string_view text, std::string_view prefix) {
  return std::ranges::any_of(names_of<FirBand>, [&](std::string_view name) {
    return text.starts_with(fmt::format("{}{}:", prefix, name));
  });
}

FirDesign parse_band(std::string_view text, std::string_view prefix, double rate) {
  const auto band =
      value_named<FirBand>(text.substr(prefix.size(), text.find(':') - prefix.size()), "the band");
  const std::size_t edges = band == FirBand::bandpass || band == FirBand::bandstop ? 2 : 1;
  const std::vector<double> cutoffs = design_numbers(text, edges == 2 ? "LO,HI" : "HZ", edges, edges);
  return {band, cutoffs.front(), cutoffs.back(), rate};
}

double checked_cutoff(double cutoff, double rate) {
  if (!(rate > 0 && std::isfinite(rate))) fail("the rate must be positive, not {}", rate);
  if (!(cutoff > 0 && cutoff < rate / 2)) {
    fail("the cut-off must lie between 0 and the Nyquist frequency, {} at a rate of {}, but is {}", rate / 2,
         rate, cutoff);
  }
  return cutoff / (rate / 2);
}

Band::Band(const FirDesign& design)
    : low(0),
      high(checked_cutoff(design.cutoff, design.rate)),
      is_stopped(design.band == FirBand::highpass || design.band == FirBand::bandstop) {
  if (design.band == FirBand::lowpass || design.band == FirBand::highpass) return;
  low = std::exchange(high, checked_cutoff(design.upper_cutoff, design.rate));
  if (low >= high) fail("the cut-offs must rise, but are {} and {}", design.cutoff, design.upper_cutoff);
}

std::complex<double> response_of_taps(const ConstView& taps, double frequency) {
  const std::complex<double> delay = std::polar(1.0, -std::numbers::pi * frequency);
  std::complex<double> sum;
  for (std::int64_t k = taps.shape.columns - 1; k >= 0; --k) {
    const auto* const tap = static_cast<const double*>(crop_columns(taps, k, 1).data);
    sum = sum * delay + std::complex(tap[0], taps.shape.channels == 2 ? tap[taps.strides.channel] : 0);
  }
  return sum;
}

std::complex<double> response_of_sections(const ConstView& sections, double frequency) {
  std::complex<double> product = 1;
  for (std::int64_t row = 0; row < sections.shape.rows; ++row) {
    const ConstView section = crop_rows(sections, row, 1);
    product *= response_of_taps(crop_columns(section, 0, 3), frequency) /
               response_of_taps(crop_columns(section, 3, 3), frequency);
  }
  return product;
}

}  // namespace halokit
