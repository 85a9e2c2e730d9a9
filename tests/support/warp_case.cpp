#include "support/warp_case.h"

#include <algorithm>
#include <cmath>

#include "catch.h"
#include "core/views.h"
#include "reference/rotate.h"

namespace halokit::test {

WarpCase WarpCase::random(Random& random, Shape shape, DType dtype) {
  WarpCase drawn{random.grid(shape, dtype), dtype};
  drawn.options.interpolation =
      random.pick({Interpolation::nearest, Interpolation::linear, Interpolation::cubic});
  drawn.options.fill = random.grid({1, 1}, dtype).values[0];
  drawn.layout = Layout::random(random);
  drawn.out_layout = Layout::random(random);
  return drawn;
}

Grid WarpCase::rotated(const Place& place, double degrees, Report* report) const {
  const Operand in(image, dtype, place.memory, layout);
  const Operand out(rotate_shape(image.shape, degrees, options), out_dtype, place.memory, out_layout);
  Execution execution = place.execution;
  execution.report = report;
  rotate(in.view(), degrees, out.view(), options, execution);
  return out.read();
}

Report WarpCase::check_rotation(const Place& place, double degrees) const {
  Report report;
  const Grid actual = rotated(place, degrees, &report);
  INFO(describe(image.shape) << " by " << degrees << " to " << name_of(out_dtype) << " with "
                             << report.variant);
  if (options.interpolation == Interpolation::scatter) {
    require_close(actual, reference::scatter(image, degrees), Grid(image.shape), out_dtype);
  } else {
    require_warped(actual, reference::rotation(image.shape, actual.shape, degrees, options));
  }
  return report;
}

void WarpCase::check_warp(const Place& place, const Affine& to_source, Shape canvas) const {
  const Operand in(image, dtype, place.memory, layout);
  const Operand out(canvas, out_dtype, place.memory, out_layout);
  warp_affine(in.view(), to_source, out.view(), {options.interpolation, options.fill}, place.execution);
  INFO(describe(image.shape) << ' ' << name_of(dtype) << " to " << describe(canvas));
  require_warped(out.read(), to_source);
}

void WarpCase::require_warped(const Grid& actual, const Affine& to_source) const {
  const bool precise = dtype == DType::float64 || out_dtype == DType::float64;
  const double shift = precise ? 1e-6 : 1e-4;
  const auto [least, most] = std::ranges::minmax(image.values);
  const double range = std::max(most, options.fill) - std::min(least, options.fill);
  const double largest = std::max({-least, most, std::abs(options.fill)});
  // Along each axis, neither interpolant is steeper than twice the range of its pixels.
  Grid bound(actual.shape, 4 * range * shift + 32 * largest * (precise ? 0x1p-53 : 0x1p-24));
  Grid expected(actual.shape);

  for (std::int64_t y = 0; y < actual.shape.rows; ++y) {
    for (std::int64_t x = 0; x < actual.shape.columns; ++x) {
      const auto source = [&](const auto& row) {
        return row[0] * static_cast<double>(x) + row[1] * static_cast<double>(y) + row[2];
      };
      for (std::int64_t c = 0; c < actual.shape.channels; ++c) {
        const auto at = [&](double dx, double dy) {
          return reference::sample(image, source(to_source[0]) + dx, source(to_source[1]) + dy, c,
                                   options.interpolation, options.fill);
        };
        expected.at(y, x, c) = at(0, 0);
        if (options.interpolation != Interpolation::nearest) continue;
        bound.at(y, x, c) = 0;
        if (actual.at(y, x, c) == expected.at(y, x, c)) continue;
        for (const double tied :
             {at(-shift, -shift), at(-shift, shift), at(shift, -shift), at(shift, shift)}) {
          if (stored_as(out_dtype, tied) == actual.at(y, x, c)) expected.at(y, x, c) = tied;
        }
      }
    }
  }
  require_close(actual, expected, bound, out_dtype);
}

}  // namespace halokit::test
