#pragma once

#include <array>
#include <vector>

#include "halokit/rotate.h"

namespace halokit {

constexpr bool is_spline(Interpolation interpolation) { return interpolation >= Interpolation::spline2; }

/// The weights of one way to interpolate, along one axis.
class Interpolant {
 public:
  static constexpr int max_taps = 6;
  using Polynomial = std::array<double, max_taps>;

  /// Any but `scatter`.
  static const Interpolant& of(Interpolation interpolation);

  // The window of a position starts at floor(position + half()) + lead(). What is left is its fraction.
  [[nodiscard]] int taps() const { return taps_; }
  [[nodiscard]] double half() const { return taps_ % 2 == 1 ? 0.5 : 0; }
  [[nodiscard]] int lead() const { return -((taps_ - 1) / 2); }
  /// The weight of each tap, in rising powers of the fraction. Those past the last tap are 0.
  [[nodiscard]] const std::array<Polynomial, max_taps>& polynomials() const { return polynomials_; }

  /// The taps that turn samples into a spline's coefficients: the impulse response of the usual recursion,
  /// cut off where the type `sums` no longer shows it. As a filter, it runs in parallel and takes any border.
  [[nodiscard]] const std::vector<double>& prefilter(DType sums) const {
    return sums == DType::float64 ? wide_prefilter_ : prefilter_;
  }

  /// The weight of a sample that lies so far after the position, with the prefilter included.
  [[nodiscard]] double weight_at(double distance, DType sums) const;
  /// That is 0 from this distance on.
  [[nodiscard]] double reach(DType sums) const;

  struct Window {
    std::int64_t first;  ///< The sample of the first weight.
    std::vector<double> weights;
  };
  /// All those weights for a position. A whole one has a single weight.
  [[nodiscard]] Window window_at(double position, DType sums) const;

 private:
  explicit Interpolant(Interpolation interpolation);

  [[nodiscard]] double weight_of(int tap, double fraction) const;
  [[nodiscard]] std::vector<double> inverse_of_samples(double least_tap) const;

  int taps_ = 1;
  std::array<Polynomial, max_taps> polynomials_{{{1}}};
  std::vector<double> prefilter_{1}, wide_prefilter_{1};
};

}  // namespace halokit
