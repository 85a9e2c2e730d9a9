#include "ops/filter/integer_taps.h"

#include <cmath>
#include <numeric>

#include "ops/filter/use.h"

namespace halokit {
namespace {

/// A product of factors has had a few roundings.
bool is_whole(double product) { return std::abs(product - std::round(product)) <= 1e-13; }

std::optional<std::vector<double>> in_fixed_point(const std::vector<double>& taps) {
  constexpr double one = 65536;
  const bool smooths = std::ranges::all_of(taps, [](double tap) { return tap >= 0; }) &&
                       std::abs(std::reduce(taps.begin(), taps.end()) - 1) < 1e-9;
  if (taps.size() % 2 == 0 || !smooths || !std::equal(taps.begin(), taps.end(), taps.rbegin()))
    return std::nullopt;
  // Rounding the running sum keeps the errors from adding up.
  std::vector<double> fixed(taps.size());
  double sum = 0;
  for (std::size_t j = 0; j <= taps.size() / 2; ++j) {
    const double before = std::round(sum * one);
    sum += (j < taps.size() / 2 ? 2 : 1) * taps[j];
    fixed[j] = std::min(std::round(sum * one) - before, one - 1);
  }
  return fixed;
}

}  // namespace

std::optional<Factors> whole_factors(const Factors& factors) {
  const double weight = factors.weight();
  if (weight == 0 || !fits_whole_sums(weight)) return std::nullopt;
  // A row of the products, divided by what its taps have in common, is the smallest whole row.
  const double pivot = std::ranges::max(factors.column, {}, [](double tap) { return std::abs(tap); });
  long common = 0;
  for (const double tap : factors.row) common = std::gcd(common, std::lround(tap * pivot));
  if (common == 0) return std::nullopt;
  Factors whole = factors;
  for (double& tap : whole.row) tap *= pivot / static_cast<double>(common);
  for (double& tap : whole.column) tap *= static_cast<double>(common) / pivot;
  for (std::vector<double>* const taps : {&whole.row, &whole.column}) {
    if (!std::ranges::all_of(*taps, is_whole)) return std::nullopt;
    for (double& tap : *taps) tap = std::round(tap);
  }
  return whole;
}

std::optional<Factors> fixed_point_factors(const Factors& factors) {
  auto column = in_fixed_point(factors.column), row = in_fixed_point(factors.row);
  if (!column || !row) return std::nullopt;
  return Factors{std::move(*column), std::move(*row)};
}

Factors factors_for(abi::Sums sums, const Factors& factors) {
  if (sums == abi::sums_float) return factors;
  return (sums == abi::sums_whole ? whole_factors(factors) : fixed_point_factors(factors)).value();
}

double column_sum(const Factors& taken, abi::Sums sums) {
  // In fixed point, a sum has 8 binary places and a tap 16.
  return std::reduce(taken.column.begin(), taken.column.end()) / (sums == abi::sums_fixed_point ? 256 : 1);
}

}  // namespace halokit
