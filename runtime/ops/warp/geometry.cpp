#include "ops/warp/geometry.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/fail.h"
#include "core/views.h"

namespace halokit {
namespace {

/// A double this large still has a millionth of a pixel to spare.
constexpr double max_coordinate = 0x1p31;

/// A long, thin image asks for a canvas of its length squared. Past this many samples that is a mistake.
constexpr double max_sparse_canvas = 0x1p33;

struct Turn {
  double cosine;
  double sine;
};

/// Takes whole quarter turns out first, which is exact however large the angle.
Turn turn_of(double degrees) {
  const double in_circle = std::fmod(degrees, 360);
  const double rest = std::remainder(in_circle, 90);
  Turn turn{std::cos(rest * std::numbers::pi / 180), std::sin(rest * std::numbers::pi / 180)};
  for (long quarters = std::lround((in_circle - rest) / 90) & 3; quarters > 0; --quarters) {
    turn = {-turn.sine, turn.cosine};
  }
  return turn;
}

Point middle_of(Shape shape) {
  return {static_cast<double>(shape.columns - 1) / 2, static_cast<double>(shape.rows - 1) / 2};
}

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

  const Turn turn = turn_of(degrees);
  const auto side = [&](std::int64_t along, std::int64_t across) {
    const double extent = static_cast<double>(along) * std::abs(turn.cosine) +
                          static_cast<double>(across) * std::abs(turn.sine);
    return static_cast<std::int64_t>(std::ceil(extent - 1e-6));  // Rounding errors must not add a row.
  };
  const Shape canvas{side(image.rows, image.columns), side(image.columns, image.rows), image.channels};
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
  const auto [c, s] = turn_of(degrees);
  const Point pivot = options.expand ? middle_of(image) : options.center.value_or(middle_of(image));
  const Point shown =
      options.expand ? middle_of(canvas ? *canvas : rotated_canvas(image, degrees, options)) : pivot;
  return {{{c, -s, pivot.x - c * shown.x + s * shown.y}, {s, c, pivot.y - s * shown.x - c * shown.y}}};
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
