#include "ops/filter/taps.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "core/dtypes.h"
#include "core/views.h"
#include "exec/convert.h"

namespace halokit {
namespace {

template <class Tap>
void check_finite(const Tap* taps, Shape shape) {
  const Tap* const end = taps + shape.samples();
  const Tap* const bad = std::find_if(taps, end, [](Tap tap) { return !std::isfinite(tap); });
  if (bad == end) return;
  fail("the tap at {},{} is not a finite {}", (bad - taps) % shape.columns, (bad - taps) / shape.columns,
       name_of(dtype_of<Tap>()));
}

/// Of a dense array. The pivot is the largest tap of the heaviest row.
template <class Tap>
std::optional<Factors> factorise(const Tap* taps, Shape shape) {
  const auto magnitude = [](double tap) { return std::abs(tap); };
  const Tap* pivot_row = taps;
  double heaviest = 0;
  double total = 0;
  for (const Tap* row = taps; row != taps + shape.samples(); row += shape.columns) {
    const double weight = std::transform_reduce(row, row + shape.columns, 0.0, std::plus(), magnitude);
    total += weight;
    if (weight > heaviest) pivot_row = row;
    heaviest = std::max(heaviest, weight);
  }

  Factors factors{std::vector<double>(shape.rows), std::vector<double>(shape.columns)};
  if (total == 0) return factors;
  const Tap* const pivot = std::max_element(pivot_row, pivot_row + shape.columns,
                                            [](Tap a, Tap b) { return std::abs(a) < std::abs(b); });
  std::transform(pivot_row, pivot_row + shape.columns, factors.row.begin(),
                 [&](double tap) { return tap / *pivot; });
  double allowance = 4 * std::numeric_limits<Tap>::epsilon() * total;
  for (std::int64_t j = 0; j < shape.rows && allowance >= 0; ++j) {
    const Tap* const row = taps + j * shape.columns;
    const double factor = factors.column[j] = row[pivot - pivot_row];
    allowance -=
        std::transform_reduce(row, row + shape.columns, factors.row.data(), 0.0, std::plus(),
                              [=](double tap, double other) { return std::abs(tap - factor * other); });
  }
  return allowance >= 0 && std::isfinite(total) ? std::optional(std::move(factors)) : std::nullopt;
}

}  // namespace

double weight_of(const ConstView& taps) {
  double weight = 0;
  all_samples(taps, [&](double tap) {
    weight += std::abs(tap);
    return true;
  });
  return weight;
}

bool Factors::is_box() const {
  const auto is_flat = [](const auto& taps) {
    return std::ranges::adjacent_find(taps, std::not_equal_to()) == taps.end();
  };
  return is_flat(column) && is_flat(row);
}

double Factors::weight() const {
  return weight_of(view(column.data(), {1, std::ssize(column)})) *
         weight_of(view(row.data(), {1, std::ssize(row)}));
}

Taps::Taps(const Call& call, const ConstView& kernel, bool flip, DType dtype, bool may_stay_on_gpu)
    : kernel_(kernel), flip_(flip), dtype_(dtype), view_(kernel) {
  if (kernel.memory == Memory::host || !may_stay_on_gpu) {
    if (kernel.memory == Memory::cuda)
      call.check_may_wait("to fetch taps that lie there; keep them on the host");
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

std::optional<Factors> Taps::rank_one_factors() const {
  if (!on_host()) return std::nullopt;
  auto factors = dtype_ == DType::float64 ? factorise(static_cast<const double*>(checked_->data()), shape())
                                          : factorise(static_cast<const float*>(checked_->data()), shape());
  if (factors && flip_) {
    std::reverse(factors->column.begin(), factors->column.end());
    std::reverse(factors->row.begin(), factors->row.end());
  }
  return factors;
}

}  // namespace halokit
