#include "ops/warp/interpolant.h"

#include <cmath>
#include <numeric>

#include "core/process_wide.h"

namespace halokit {

const Interpolant& Interpolant::of(Interpolation interpolation) {
  const auto& all = process_wide([] {
    std::vector<Interpolant> made;
    for (int kind = 0; kind <= static_cast<int>(Interpolation::spline5); ++kind)
      made.push_back(Interpolant(static_cast<Interpolation>(kind)));
    return made;
  });
  return all.at(static_cast<std::size_t>(interpolation));
}

Interpolant::Interpolant(Interpolation interpolation) {
  if (interpolation == Interpolation::cubic) {
    taps_ = 4;
    polynomials_ = {{{0, -0.5, 1, -0.5}, {1, 0, -2.5, 1.5}, {0, 0.5, 2, -1.5}, {0, 0, -0.5, 0.5}}};
    return;
  }
  // The others are B-splines. Of degree n, w[k] = ((t + n - k) v[k - 1] + (k + 1 - t) v[k]) / n, where v is
  // of the degree before.
  const int degree = is_spline(interpolation)
                         ? 2 + static_cast<int>(interpolation) - static_cast<int>(Interpolation::spline2)
                         : static_cast<int>(interpolation == Interpolation::linear);
  for (int n = 1; n <= degree; ++n) {
    const auto before = polynomials_;
    const auto term = [&](int tap, int power) { return tap < 0 || power < 0 ? 0 : before.at(tap).at(power); };
    for (int k = 0; k <= n; ++k) {
      for (int power = 0; power <= n; ++power)
        polynomials_.at(k).at(power) = (term(k - 1, power - 1) + (n - k) * term(k - 1, power) +
                                        (k + 1) * term(k, power) - term(k, power - 1)) /
                                       n;
    }
  }
  taps_ = degree + 1;
  if (degree < 2) return;
  prefilter_ = inverse_of_samples(0x1p-25);
  wide_prefilter_ = inverse_of_samples(0x1p-51);
}

double Interpolant::weight_of(int tap, double fraction) const {
  double weight = 0;
  for (int power = taps_ - 1; power >= 0; --power)
    weight = weight * fraction + polynomials_.at(tap).at(power);
  return weight;
}

// The sampled spline is the identity less a filter of a gain under 1, so its inverse is a geometric series.
std::vector<double> Interpolant::inverse_of_samples(double least_tap) const {
  constexpr int radius = 56, terms = 300;
  std::vector<double> inverse(2 * radius + 1), before(inverse.size());
  std::vector<double> samples(taps_);
  for (int tap = 0; tap < taps_; ++tap) samples[tap] = weight_of(tap, half());
  for (int term = 0; term < terms; ++term) {
    before = inverse;
    inverse[radius] += 1;
    for (int place = max_taps; place + max_taps < std::ssize(inverse); ++place)
      inverse[place] -= std::inner_product(samples.begin(), samples.end(), &before[place + lead()], 0.0);
  }
  while (std::abs(inverse.front()) < least_tap) inverse = {inverse.begin() + 1, inverse.end() - 1};
  const double sum = std::reduce(inverse.begin(), inverse.end());
  for (double& tap : inverse) tap /= sum;
  return inverse;
}

double Interpolant::weight_at(double distance, DType sums) const {
  const std::vector<double>& filter = prefilter(sums);
  const double moved = half() - distance, first = std::floor(moved);
  double weight = 0;
  for (int tap = 0; tap < taps_; ++tap) {
    const std::int64_t place = std::llround(first) + lead() + tap + std::ssize(filter) / 2;
    if (place >= 0 && place < std::ssize(filter)) weight += filter[place] * weight_of(tap, moved - first);
  }
  return weight;
}

Interpolant::Window Interpolant::window_at(double position, DType sums) const {
  if (position == std::floor(position)) return {std::llround(position), {1}};
  Window window{std::llround(std::floor(position - reach(sums))) + 1,
                std::vector<double>(std::llround(2 * reach(sums)))};
  for (std::int64_t sample = window.first; double& weight : window.weights)
    weight = weight_at(static_cast<double>(sample++) - position, sums);
  return window;
}

double Interpolant::reach(DType sums) const {
  return static_cast<double>(taps_ + std::ssize(prefilter(sums)) - 1) / 2;
}

}  // namespace halokit
