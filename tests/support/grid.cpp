#include "support/grid.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "catch.h"
#include "core/dtypes.h"
#include "core/views.h"

namespace halokit::test {

Grid::Grid(std::initializer_list<std::initializer_list<double>> rows)
    : shape{static_cast<std::int64_t>(rows.size()), static_cast<std::int64_t>(rows.begin()->size())} {
  for (const auto& row : rows) values.insert(values.end(), row);
}

Grid Grid::transposed() const {
  Grid result(Shape{shape.columns, shape.rows});
  for (std::int64_t y = 0; y < shape.rows; ++y) {
    for (std::int64_t x = 0; x < shape.columns; ++x) result.at(x, y) = at(y, x);
  }
  return result;
}

Grid Random::grid(Shape shape, DType dtype) {
  Grid result(shape);
  const double low = is_float(dtype) ? -1 : stored_as(dtype, -1e9);
  const double high = is_float(dtype) ? 1 : stored_as(dtype, 1e9);
  for (double& value : result.values) value = stored_as(dtype, real(low, high));
  return result;
}

double stored_as(DType dtype, double value) {
  return visit_dtype(dtype, [&]<class Sample>(Sample) -> double {
    if constexpr (std::is_integral_v<Sample>) {
      using Limits = std::numeric_limits<Sample>;
      return std::isnan(value) ? 0 : std::clamp<double>(std::nearbyint(value), Limits::min(), Limits::max());
    }
    return static_cast<Sample>(value);
  });
}

void require_close(const Grid& actual, const Grid& expected, const Grid& bound, DType dtype) {
  REQUIRE(describe(actual.shape) == describe(expected.shape));
  for (std::size_t i = 0; i < actual.values.size(); ++i) {
    const double got = actual.values[i];
    const double want = expected.values[i];
    const bool right = std::isfinite(want) ? got >= stored_as(dtype, want - bound.values[i]) &&
                                                 got <= stored_as(dtype, want + bound.values[i])
                                           : !std::isfinite(got);
    if (right) continue;
    const auto pixel = static_cast<std::int64_t>(i) / actual.shape.channels;
    FAIL("row " << pixel / actual.shape.columns << ", column " << pixel % actual.shape.columns << ", channel "
                << i % actual.shape.channels << " is " << got << ", not " << want << " within "
                << bound.values[i]);
  }
}

void require_close(const Grid& actual, const Grid& expected, double bound) {
  require_close(actual, expected, Grid(expected.shape, bound));
}

}  // namespace halokit::test
