#include "ops/warp/geometry.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/fail.h"
#include "core/views.h"
#include "ops/warp/maps.h"

namespace halokit {
namespace {

/// A double this large still has a millionth of a pixel to spare.
constexpr double max_coordinate = 0x1p31;

/// A long, thin image asks for a canvas of its length squared. Past this many samples that is a mistake.
constexpr double max_sparse_canvas = 0x1p33;

bool usable(double coordinate) { return std::abs(coordinate) <= max_coordinate; }

}  // namespace

Shape rotated_canvas(Shape image, double degrees, const RotateOptions& options) {
  check_shape(image, "image");
  if (!std::isfinite(degrees)) fail("the angle must be finite, not {}", degrees);
  if (const auto center = options.center; center && !(usable(center->x) && usable(center->y))) {
    fail("the center must be finite and within {} of the origin, not {},{}", max_coordinate, center->x,
         center->y);
  }
  if (!options.expand) return image;

  const Shape canvas = expanded_canvas(image, turn_of(degrees));
  check_shape(canvas, "expanded canvas");
  if (static_cast<double>(canvas.samples()) >
      std::max(max_sparse_canvas, 8 * static_cast<double>(image.samples()))) {
    fail("the expanded canvas would be {} for an image of {}, but the limit is {} samples", describe(canvas),
         describe(image), max_sparse_canvas);
  }
  return canvas;
}

Affine rotation_to_source(Shape image, double degrees, const RotateOptions& options,
                          std::optional<Shape> canvas) {
  const Point pivot = options.expand ? middle_of(image) : options.center.value_or(middle_of(image));
  const Point shown =
      options.expand ? middle_of(canvas ? *canvas : rotated_canvas(image, degrees, options)) : pivot;
  return turn_about(turn_of(degrees), pivot, shown);
}

Matrix checked_entries(const Matrix& matrix) {
  for (const auto& row : matrix) {
    for (const double entry : row) {
      if (!usable(entry))
        fail("the matrix's entries must be finite and at most {} in size, not {}", max_coordinate, entry);
    }
  }
  return matrix;
}

void check_offset(double offset) {
  if (!(std::abs(offset) <= max_extent)) fail("an offset must be finite and below 2^30, not {}", offset);
}

void check_regular(const Matrix& matrix, int third) {
  double determinant = 0, magnitudes = 0;
  for (int row = 0; row < 3; ++row) {
    const auto &next = matrix.at((row + 1) % 3), &last = matrix.at((row + 2) % 3);
    const double rising = matrix.at(row)[0] * next[1] * last.at(third);
    const double falling = matrix.at(row)[0] * last[1] * next.at(third);
    determinant += rising - falling;
    magnitudes += std::abs(rising) + std::abs(falling);
  }
  if (std::abs(determinant) <= 1e-14 * magnitudes)
    fail("the matrix is singular: it takes the whole output to a line or a plane of the input");
}

Matrix normalised_perspective(Matrix matrix, Shape canvas) {
  double largest = DBL_MIN;
  for (const auto& row : matrix) {
    for (const double entry : row) {
      if (!std::isfinite(entry)) fail("the matrix's entries must be finite, not {}", entry);
      largest = std::max(largest, std::abs(entry));
    }
  }
  const auto& w = matrix[2];
  const double nearest = w[3] + std::max(w[0] * static_cast<double>(canvas.columns - 1), 0.0) +
                         std::max(w[1] * static_cast<double>(canvas.rows - 1), 0.0);
  // A power of two rounds nothing.
  const double factor = std::ldexp(nearest < 0 ? -0.5 : 0.5, -std::ilogb(largest));
  for (auto& row : matrix) {
    for (double& entry : row) entry *= factor;
  }
  return matrix;
}

bool is_gentle(const Matrix& matrix, Shape out, double reach) {
  // A step has four roundings, which then add up to 5e-5 pixel.
  constexpr double longest_step = 128, farthest = 1 << 29;
  const auto& depth = matrix[2];
  // Over a rectangle, what is linear or a quotient of such is extreme at the corners.
  double least_depth = INFINITY, steepest = 0;
  for (const std::int64_t y : {std::int64_t{0}, out.rows}) {
    for (const std::int64_t x : {std::int64_t{0}, out.columns}) {
      const Matrix moved = from_corner(matrix, {x, y, 0});
      least_depth = std::min(least_depth, moved[2][3]);
      for (const int axis : {0, 1}) {
        const double position = moved.at(axis)[3] / moved[2][3];
        if (!(std::abs(position) < farthest)) return false;
        steepest = std::max(steepest, std::abs(matrix.at(axis)[0] - position * depth[0]));
      }
    }
  }
  return least_depth > abi::least_depth && 4 * reach * std::abs(depth[0]) <= least_depth &&
         reach * steepest <= longest_step * least_depth;
}

}  // namespace halokit
