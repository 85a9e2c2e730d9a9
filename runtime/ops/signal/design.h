#pragma once

#include <complex>
#include <string_view>
#include <vector>

#include "halokit/fir.h"

/// What the designs of filters share. Frequencies without a rate are fractions of the Nyquist frequency.
namespace halokit {

/// The numbers after the colon of a design such as "bandpass:40,60". Throws unless there are from `fewest` to
/// `most`, as `form` shows.
std::vector<double> design_numbers(std::string_view design, std::string_view form, std::size_t fewest,
                                   std::size_t most);

/// Whether the text starts with the name of a band, after `prefix`, and a colon.
bool names_band(std::string_view text, std::string_view prefix = {});
/// Whether it is one of `section_designs`.
inline bool names_sections(std::string_view text) {
  return text.starts_with("notch:") || names_band(text, "butter-");
}
constexpr std::string_view section_designs =
    "notch:HZ, notch:HZ,Q, butter-lowpass:HZ, butter-highpass:HZ, butter-bandpass:LO,HI or "
    "butter-bandstop:LO,HI";
/// The band and the cut-offs of a text that `names_band`.
FirDesign parse_band(std::string_view text, std::string_view prefix, double rate);

/// Throws unless the rate is positive, and the frequency between 0 and half of it.
double checked_cutoff(double cutoff, double rate);

/// The band that a low-pass or a band-pass lets through, and the other two stop. `low` is 0 for one cut-off.
struct Band {
  explicit Band(const FirDesign& design);

  double low;
  double high;
  bool is_stopped;
};

std::vector<double> kaiser_lowpass(std::int64_t length, double cutoff, double beta, double gain);

/// The length that `fir_taps` takes if it is given none.
std::int64_t sufficient_length(const FirDesign& design);

/// In dB, the least by which some designed taps take their stop bands down. For a band that reaches 0 or the
/// Nyquist frequency, that counts from as far past the cut-off as the narrowest band is wide. For one between
/// two cut-offs, from half as far.
double attenuation_reached(const FirDesign& design, const Array& taps);
constexpr double wanted_attenuation = 50;

/// Of one row of float64 taps, or of a cascade of such sections.
std::complex<double> response_of_taps(const ConstView& taps, double frequency);
std::complex<double> response_of_sections(const ConstView& sections, double frequency);

}  // namespace halokit
