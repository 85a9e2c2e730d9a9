#include "reference/rotate.h"

#include <cmath>
#include <complex>
#include <numbers>

#include "reference/convolve.h"

namespace halokit::reference {
namespace {

double weight(double distance, Interpolation interpolation) {
  const double d = std::abs(distance);
  if (interpolation == Interpolation::nearest) return distance > -0.5 && distance <= 0.5 ? 1 : 0;
  if (interpolation == Interpolation::linear) return std::max(1 - d, 0.0);
  if (d <= 1) return 1.5 * d * d * d - 2.5 * d * d + 1;
  return d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2 : 0;
}

/// Storing each step keeps a compiler from fusing it with the next.
float rounded(float value) {
  const volatile float stored = value;
  return stored;
}

}  // namespace

double sample(const test::Grid& image, double x, double y, std::int64_t channel, Interpolation interpolation,
              double fill, Border border) {
  const auto left = static_cast<std::int64_t>(std::floor(x)) - 1;
  const auto top = static_cast<std::int64_t>(std::floor(y)) - 1;
  double sum = 0;
  for (std::int64_t row = top; row < top + 4; ++row) {
    const double row_weight = weight(static_cast<double>(row) - y, interpolation);
    for (std::int64_t column = left; row_weight != 0 && column < left + 4; ++column) {
      const double both = row_weight * weight(static_cast<double>(column) - x, interpolation);
      if (both != 0) sum += both * test::extended_at(image, row, column, channel, border, fill);
    }
  }
  return sum;
}

Affine rotation(Shape image, Shape canvas, double degrees, const RotateOptions& options) {
  using Complex = std::complex<double>;
  const auto middle = [](Shape shape) {
    return Complex(static_cast<double>(shape.columns - 1), static_cast<double>(shape.rows - 1)) / 2.0;
  };
  const bool about_point = options.center && !options.expand;
  const Complex pivot = about_point ? Complex(options.center->x, options.center->y) : middle(image);
  // With y down, a positive argument turns clockwise as displayed, which undoes the rotation.
  const Complex turn = std::polar(1.0, degrees * std::numbers::pi / 180);
  const Complex start = pivot - turn * (about_point ? pivot : middle(canvas));
  return {{{turn.real(), -turn.imag(), start.real()}, {turn.imag(), turn.real(), start.imag()}}};
}

test::Grid scatter(const test::Grid& image, double degrees) {
  const auto [rows, columns, channels] = image.shape;
  const double angle = static_cast<float>(degrees * 3.14159265 / 180);
  const auto sine = static_cast<float>(std::sin(angle));
  const auto cosine = static_cast<float>(std::cos(angle));
  const std::int64_t r0 = rows / 2;
  const std::int64_t c0 = columns / 2;
  test::Grid out(image.shape);
  for (std::int64_t r = 0; r < rows; ++r) {
    for (std::int64_t c = 0; c < columns; ++c) {
      const auto dr = static_cast<float>(r - r0);
      const auto dc = static_cast<float>(c - c0);
      const auto r1 = static_cast<std::int64_t>(rounded(static_cast<float>(r0) + rounded(dr * cosine)) -
                                                rounded(dc * sine));
      const auto c1 = static_cast<std::int64_t>(rounded(static_cast<float>(c0) + rounded(dr * sine)) +
                                                rounded(dc * cosine));
      if (r1 < 0 || r1 >= rows || c1 < 0 || c1 >= columns) continue;
      for (std::int64_t k = 0; k < channels; ++k) out.at(r1, c1, k) = image.at(r, c, k);
    }
  }
  for (std::int64_t r = 0; r < rows; ++r) {
    for (std::int64_t c = 0; c + 1 < columns; ++c) {
      for (std::int64_t k = 0; k < channels; ++k) {
        if (out.at(r, c, k) == 0) out.at(r, c, k) = out.at(r, c + 1, k);
      }
    }
  }
  return out;
}

}  // namespace halokit::reference
