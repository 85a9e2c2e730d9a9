#include "ops/warp/geometry.h"

#include <algorithm>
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

void check_matrix(const Affine& matrix) {
  for (const auto& row : matrix) {
    for (const double entry : row) {
      if (!usable(entry))
        fail("the matrix's entries must be finite and at most {} in size, not {}", max_coordinate, entry);
    }
  }
}

bool is_integral(const Affine& matrix) {
  return std::ranges::all_of(matrix, [](const auto& row) {
    return std::ranges::all_of(row, [](double entry) { return entry == std::floor(entry); });
  });
}

}  // namespace halokit
