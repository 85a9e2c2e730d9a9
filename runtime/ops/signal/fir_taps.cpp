#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "core/fail.h"
#include "ops/signal/design.h"

namespace halokit {
namespace {

using std::numbers::pi;

constexpr std::int64_t max_length = std::int64_t{1} << 24;
/// A Hamming window's transition is this over its length wide.
constexpr double hamming_transition = 6.6;

/// The ideal low-pass at `offset` samples from its middle.
double ideal(double cutoff, double offset) {
  return offset == 0 ? cutoff : std::sin(pi * cutoff * offset) / (pi * offset);
}

Array design_taps(const FirDesign& design) {
  const auto [low, high, stops] = Band(design);
  if (design.length < 1 || design.length > max_length) {
    fail("the length must be from 1 to {} taps, not {}", max_length, design.length);
  }
  if (stops && design.length % 2 == 0) {
    fail("the length must be odd, not {}: an even number of taps cannot pass the Nyquist frequency",
         design.length);
  }

  // The gain is made 1 at 0, at Nyquist for a high-pass, or in the middle of a band-pass.
  const double passed = design.band == FirBand::highpass   ? 1
                        : design.band == FirBand::bandpass ? (low + high) / 2
                                                           : 0;
  Array array({1, design.length}, DType::float64);
  const std::span taps(static_cast<double*>(array.data()), design.length);
  const double middle = static_cast<double>(design.length - 1) / 2;
  double offset = -middle;
  double gain = 0;
  for (double& tap : taps) {
    const double band = ideal(high, offset) - ideal(low, offset);
    const double window = middle == 0 ? 1 : 0.54 + 0.46 * std::cos(pi * offset / middle);
    tap = (stops ? (offset == 0 ? 1 : 0) - band : band) * window;
    gain += tap * std::cos(pi * passed * offset);
    offset += 1;
  }
  for (double& tap : taps) tap /= gain;
  return array;
}

double narrowest_band(const Band& band) {
  return std::min({band.low > 0 ? band.low : 1, band.high - band.low, 1 - band.high});
}

/// In dB, over the stop bands from `gap` past each cut-off. The ripples fall away from there, so the first
/// few tell.
double least_attenuation(const Band& band, const Array& taps, double gap) {
  constexpr int points = 40;
  const double step = 0.25 / static_cast<double>(taps.shape().columns);
  double gain = 0;
  const auto sweep = [&](double from, double to) {
    for (int point = 0; point < points; ++point) {
      const double moved = std::min(gap + point * step, std::abs(to - from));
      gain = std::max(gain, std::abs(response_of_taps(taps.view(), from + std::copysign(moved, to - from))));
    }
  };
  const double middle = band.low > 0 ? (band.low + band.high) / 2 : 0;
  sweep(band.high, band.is_stopped ? middle : 1);
  if (band.low > 0) sweep(band.low, band.is_stopped ? middle : 0);
  return -20 * std::log10(gain);
}

/// The modified Bessel function of order 0, by its series.
double bessel_i0(double x) {
  double sum = 1;
  double term = 1;
  for (int k = 1; term > 0x1p-60 * sum; ++k) sum += term *= x * x / (4.0 * k * k);
  return sum;
}

}  // namespace

std::vector<double> kaiser_lowpass(std::int64_t length, double cutoff, double beta, double gain) {
  const double middle = static_cast<double>(length - 1) / 2;
  std::vector<double> taps(length);
  for (std::int64_t k = 0; 2 * k < length; ++k) {
    const double offset = static_cast<double>(k) - middle;
    taps[k] = taps[length - 1 - k] =
        ideal(cutoff, offset) * bessel_i0(beta * std::sqrt(1 - offset * offset / (middle * middle)));
  }
  const double scale = gain / std::reduce(taps.begin(), taps.end());
  for (double& tap : taps) tap *= scale;
  return taps;
}

std::int64_t sufficient_length(const FirDesign& design) {
  const Band band(design);
  const double transition = std::min(narrowest_band(band) / 2, 0.05);
  FirDesign trial = design;
  // The ripples of two cut-offs can add up, so the usual length may not do.
  for (double length = hamming_transition / transition;; length *= 1.05) {
    if (length >= max_length) {
      fail(
          "its narrowest band is {:.3g} Hz wide, which at a rate of {} needs over {} taps; resample first, "
          "or use a recursive filter",
          narrowest_band(band) * design.rate / 2, design.rate, max_length);
    }
    trial.length = std::llround(length) | 1;
    if (least_attenuation(band, design_taps(trial), transition / 2) >= wanted_attenuation + 0.2)
      return trial.length;
  }
}

double attenuation_reached(const FirDesign& design, const Array& taps) {
  const Band band(design);
  return least_attenuation(band, taps, narrowest_band(band) / (band.is_stopped && band.low > 0 ? 2 : 1));
}

Array fir_taps(const FirDesign& design) {
  return as_operation("fir", [&] { return design_taps(design); });
}

Array fir_taps(std::string_view design, double rate, std::optional<std::int64_t> length) {
  return as_operation("fir", [&] {
    if (!names_band(design))
      fail("{:?} is none of lowpass:HZ, highpass:HZ, bandpass:LO,HI and bandstop:LO,HI", design);
    FirDesign parsed = parse_band(design, {}, rate);
    parsed.length = length ? *length : sufficient_length(parsed);
    return design_taps(parsed);
  });
}

}  // namespace halokit
