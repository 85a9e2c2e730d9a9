#include "reference/convolve.h"

#include <cmath>

namespace halokit::test {
namespace {

std::int64_t walk_inside(std::int64_t index, std::int64_t size, Border border) {
  while (index < 0 || index >= size) {
    if (border == Border::nearest || size == 1) return index < 0 ? 0 : size - 1;
    if (border == Border::wrap) index += index < 0 ? size : -size;
    if (border == Border::reflect) index = index < 0 ? -1 - index : 2 * size - 1 - index;
    if (border == Border::mirror) index = index < 0 ? -index : 2 * size - 2 - index;
  }
  return index;
}

std::int64_t anchor(std::int64_t taps, std::int64_t origin, Mode mode, bool correlation) {
  if (mode == Mode::same) return taps / 2 + origin;
  return (mode == Mode::full) == correlation ? taps - 1 : 0;
}

}  // namespace

double extended_at(const Grid& image, std::int64_t y, std::int64_t x, std::int64_t c, Border border,
                   double fill) {
  const bool inside = y >= 0 && y < image.shape.rows && x >= 0 && x < image.shape.columns;
  if (!inside && border == Border::constant) return fill;
  return image.at(walk_inside(y, image.shape.rows, border), walk_inside(x, image.shape.columns, border), c);
}

Sums reference_convolve(const Grid& image, const Grid& kernel, const ConvolveOptions& options,
                        bool correlation) {
  const auto [rows, columns, unused] = kernel.shape;
  const std::int64_t growth = options.mode == Mode::same ? 0 : options.mode == Mode::full ? 1 : -1;
  const Shape shape{image.shape.rows + growth * (rows - 1), image.shape.columns + growth * (columns - 1),
                    image.shape.channels};
  const std::int64_t ay = anchor(rows, options.origin.y, options.mode, correlation);
  const std::int64_t ax = anchor(columns, options.origin.x, options.mode, correlation);
  const std::int64_t sign = correlation ? 1 : -1;

  Grid padded(Shape{image.shape.rows + 2 * rows, image.shape.columns + 2 * columns, shape.channels});
  Sums sums{Grid(shape), Grid(shape)};
  for (std::int64_t c = 0; c < shape.channels; ++c) {
    for (std::int64_t y = 0; y < padded.shape.rows; ++y) {
      for (std::int64_t x = 0; x < padded.shape.columns; ++x) {
        padded.at(y, x, c) = extended_at(image, y - rows, x - columns, c, options.border, options.fill);
      }
    }
    for (std::int64_t y = 0; y < shape.rows; ++y) {
      for (std::int64_t x = 0; x < shape.columns; ++x) {
        double sum = 0;
        double magnitude = 0;
        for (std::int64_t j = 0; j < rows; ++j) {
          for (std::int64_t i = 0; i < columns; ++i) {
            const double term =
                kernel.at(j, i) * padded.at(rows + y + sign * (j - ay), columns + x + sign * (i - ax), c);
            sum += term;
            magnitude += std::abs(term);
          }
        }
        sums.values.at(y, x, c) = sum;
        sums.magnitudes.at(y, x, c) = magnitude;
      }
    }
  }
  return sums;
}

}  // namespace halokit::test
