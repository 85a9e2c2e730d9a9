#include "ops/filter/taps.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/views.h"
#include "ops/convert.h"

namespace halokit {
namespace {

template <class Tap>
void check_finite(const Tap* taps, Shape shape) {
  const Tap* const end = taps + shape.samples();
  const Tap* const bad = std::find_if(taps, end, [](Tap tap) { return !std::isfinite(tap); });
  if (bad == end) return;
  fail("the kernel's tap at {},{} is not a finite {}", (bad - taps) % shape.columns,
       (bad - taps) / shape.columns, name_of(dtype_of<Tap>()));
}

template <class Tap>
std::optional<Factors> factorise(const ConstView& taps) {
  const auto at = [&](std::int64_t j, std::int64_t i) -> double {
    return static_cast<const Tap*>(taps.data)[j * taps.strides.row + i * taps.strides.column];
  };
  const auto [rows, columns, unused] = taps.shape;
  std::int64_t pivot_row = 0;
  std::int64_t pivot_column = 0;
  double largest = 0;
  double total = 0;
  for (std::int64_t j = 0; j < rows; ++j) {
    for (std::int64_t i = 0; i < columns; ++i) {
      const double size = std::abs(at(j, i));
      total += size;
      if (size <= largest) continue;
      largest = size;
      pivot_row = j;
      pivot_column = i;
    }
  }

  Factors factors{std::vector<double>(rows), std::vector<double>(columns)};
  if (largest == 0) return factors;
  for (std::int64_t i = 0; i < columns; ++i) factors.row[i] = at(pivot_row, i) / at(pivot_row, pivot_column);
  double allowance = 4 * std::numeric_limits<Tap>::epsilon() * total;
  for (std::int64_t j = 0; j < rows && allowance >= 0; ++j) {
    factors.column[j] = at(j, pivot_column);
    for (std::int64_t i = 0; i < columns; ++i)
      allowance -= std::abs(at(j, i) - factors.column[j] * factors.row[i]);
  }
  return allowance >= 0 ? std::optional(std::move(factors)) : std::nullopt;
}

}  // namespace

Taps::Taps(const Call& call, const ConstView& kernel, bool flip, DType dtype, bool may_stay_on_gpu)
    : kernel_(kernel), flip_(flip), dtype_(dtype), view_(kernel) {
  if (kernel.memory == Memory::host || !may_stay_on_gpu) {
    checked_.emplace(call.on_host(), kernel.shape, dtype);
    convert(call.unreported(), kernel, checked_->view());
    if (dtype == DType::float64) {
      check_finite(static_cast<const double*>(checked_->data()), kernel.shape);
    } else {
      check_finite(static_cast<const float*>(checked_->data()), kernel.shape);
    }
    view_ = checked_->view();
  }
  if (flip) view_ = flipped(view_);
}

std::optional<Factors> rank_one_factors(const ConstView& taps) {
  return taps.dtype == DType::float64 ? factorise<double>(taps) : factorise<float>(taps);
}

}  // namespace halokit
