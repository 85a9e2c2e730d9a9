#include "ops/signal/cascade.h"

#include <cmath>
#include <complex>

#include "exec/staging.h"

namespace halokit {
namespace {

constexpr std::int64_t max_sections = 1024;

/// `row` is b0, b1, b2, a0, a1, a2.
Cascade::Section checked_section(std::span<const double> row, std::int64_t index) {
  if (row[3] == 0) fail("section {} has an a0 of 0", index);
  const Cascade::Section section{row[0] / row[3], row[1] / row[3], row[2] / row[3], -row[4] / row[3],
                                 -row[5] / row[3]};
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (!std::ranges::all_of(row, is_finite) || !std::ranges::all_of(section, is_finite))
    fail("section {} has a coefficient that is not finite", index);
  const double a1 = -section[abi::iir_minus_a1], a2 = -section[abi::iir_minus_a2];
  if (!(std::abs(a2) < 1 && std::abs(a1) < 1 + a2)) {
    const double radius = std::abs(std::abs(a1) + std::sqrt(std::complex(a1 * a1 - 4 * a2))) / 2;
    fail("the filter is unstable: section {} has a pole of magnitude {:.6g}, but each must be under 1", index,
         radius);
  }
  return section;
}

}  // namespace

/// No section's state depends on that of a later one.
Transition Transition::operator*(const Transition& other) const {
  Transition product{size};
  for (int row = 0; row < size; ++row) {
    for (int i = 0; i <= (row | 1); ++i) {
      for (int column = 0; column <= (i | 1); ++column)
        product.rows[row][column] += rows[row][i] * other.rows[i][column];
    }
  }
  return product;
}

Transition Transition::power(std::int64_t count) const {
  if (count == 1) return *this;
  const Transition half = power(count / 2), even = half * half;
  return count % 2 == 0 ? even : even * *this;
}

Cascade::Cascade(const ConstView& sections, const Execution& execution) : size_(sections.shape.rows) {
  const auto [count, columns, parts] = sections.shape;
  if (columns != 6 || parts != 1)
    fail("the sections are {} rows of {}, but each must be the six real numbers b0, b1, b2, a0, a1, a2",
         count, columns * parts);
  if (count < 1 || count > max_sections)
    fail("there must be from 1 to {} sections, not {}", max_sections, count);
  check_input(sections, "array of sections");
  const std::vector<double> rows = fetch_samples(sections, execution);
  for (std::int64_t index = 0; index < count; ++index)
    sections_.push_back(checked_section(std::span(rows).subspan(6 * index, 6), index));

  const auto without = [&](abi::IirCoefficient which) {
    return std::ranges::count_if(sections_, [&](const Section& section) { return section.at(which) == 0; });
  };
  padding_ = 3 * (2 * count + 1 - std::min(without(abi::iir_b2), without(abi::iir_minus_a2)));
  sections_.resize(count + abi::max_iir_sections - 1, {1});
}

ConstView Cascade::coefficients(std::int64_t first, int count) const {
  return view(sections_[first].data(), {count, abi::iir_coefficients});
}

Transition Cascade::transition(std::int64_t first, int count) const {
  Transition step{2 * count};
  for (int column = 0; column < step.size; ++column) {
    long double x = 0;
    for (int near = 0; near < step.size; near += 2) {
      const auto& [b0, b1, b2, minus_a1, minus_a2] = sections_[first + near / 2];
      const long double y = b0 * x + (column == near ? 1 : 0);
      step.rows[near][column] = b1 * x + minus_a1 * y + (column == near + 1 ? 1 : 0);
      step.rows[near + 1][column] = b2 * x + minus_a2 * y;
      x = y;
    }
  }
  return step;
}

std::vector<double> Cascade::steady_state() const {
  std::vector<double> state;
  double x = 1;
  for (const auto& [b0, b1, b2, minus_a1, minus_a2] : sections_) {
    const double y = x * (b0 + b1 + b2) / (1 - minus_a1 - minus_a2);
    state.insert(state.end(), {y - b0 * x, b2 * x + minus_a2 * y});
    x = y;
  }
  return state;
}

}  // namespace halokit
