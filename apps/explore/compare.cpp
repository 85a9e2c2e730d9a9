#include "explore/compare.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "core/dtypes.h"
#include "core/fail.h"

namespace halokit::explore {

std::string first_difference(const Array& actual, const Array& expected, double tolerance) {
  const std::span wanted(static_cast<const double*>(expected.data()), expected.shape().samples());
  double largest = 1;
  for (const double value : wanted) largest = std::max(largest, std::abs(value));
  return visit_dtype(actual.dtype(), [&]<class Sample>(Sample) {
    using Limits = std::numeric_limits<Sample>;
    const double allowed = tolerance * largest + (Limits::is_integer ? 0.5 : 0);
    const auto* const given = static_cast<const Sample*>(actual.data());
    const std::int64_t width = actual.shape().columns * actual.shape().channels;
    for (std::int64_t i = 0; i < std::ssize(wanted); ++i) {
      if (std::isnan(wanted[i]) ||
          std::abs(given[i] - std::clamp<double>(wanted[i], Limits::lowest(), Limits::max())) <= allowed)
        continue;
      return fmt::format("output {},{} is {:.7g}, but should be {:.7g}", i % width, i / width,
                         static_cast<double>(given[i]), wanted[i]);
    }
    return std::string();
  });
}

}  // namespace halokit::explore
