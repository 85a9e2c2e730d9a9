#include "halokit/rotate.h"

#include <fmt/ranges.h>

#include "halokit/nd.h"
#include "ops/warp/arrays.h"
#include "ops/warp/geometry.h"
#include "ops/warp/methods.h"

namespace halokit {

namespace {

WarpOptions sampling_of(const RotateOptions& options) {
  return {options.interpolation, options.fill, options.has_alpha, options.border, options.fills};
}

/// The first extents of the batch, which have a place for each of so many angles.
nd::Extents extents_of_angles(std::int64_t angles, const nd::Extents& batch) {
  nd::Extents leading;
  std::int64_t places = 1;
  while (places != angles && leading.size() < batch.size())
    places *= leading.emplace_back(batch[leading.size()]);
  if (places != angles) {
    fail(
        "there are {} angles, but the batch has the shape ({}): give one for each item, or for each along "
        "its first axes",
        angles, fmt::join(batch, ", "));
  }
  return leading;
}

Shape output_shape(Shape image, double degrees, const RotateOptions& options) {
  const Shape canvas = rotated_canvas(image, degrees, options);
  if (options.interpolation == Interpolation::scatter) {
    if (options.expand || options.center || options.fill != 0 || !options.fills.empty() ||
        options.border != Border::constant) {
      fail("scatter has a fixed canvas, center and fill: it takes none of expand, center, border and fill");
    }
    check_scatter(image, degrees);
  }
  return canvas;
}

void rotate_batches(const Batches& batches, double degrees, const RotateOptions& options,
                    const Execution& execution) {
  const ConstView image = batches.in();
  check_input(image, "image");
  check_output(batches.out(), output_shape(image.shape, degrees, options));
  if (options.interpolation != Interpolation::scatter) {
    const Matrix matrix = checked_entries(matrix_of(rotation_to_source(image.shape, degrees, options)));
    return warp_batches(batches, {.matrices = {matrix}}, sampling_of(options), execution);
  }
  run_warp(batches, options.interpolation, execution, [&](const Call& call) {
    return scatter_kernel(call, degrees, warp_type({batches.in(), batches.out()}));
  });
}

}  // namespace

Shape rotate_shape(Shape image, double degrees, const RotateOptions& options) {
  return as_operation("rotate", [&] { return output_shape(image, degrees, options); });
}

void rotate(ConstView image, double degrees, View out, const RotateOptions& options,
            const Execution& execution) {
  as_operation("rotate", [&] { rotate_batches({image, out}, degrees, options, execution); });
}

void nd::rotate(const ConstView& images, double degrees, const View& out, const Axes& axes,
                const RotateOptions& options, const Execution& execution) {
  as_operation("rotate", [&] {
    const ItemAxes item = warp_axes(images, axes, 2, options.has_alpha);
    const Batches batches(images, out, item, output_shape(item.item_shape(images.shape), degrees, options),
                          !options.has_alpha && options.fills.empty());
    if (batches.count() > 0) rotate_batches(batches, degrees, options, execution);
  });
}

Shape nd::rotate_each_shape(Shape image, Span<const double> degrees, const RotateOptions& options) {
  return as_operation("rotate", [&] {
    if (options.interpolation == Interpolation::scatter) fail("scatter takes only one angle");
    Shape canvas = degrees.empty() ? image : Shape{0, 0, image.channels};
    for (const double angle : degrees) {
      const Shape own = rotated_canvas(image, angle, options);
      canvas = {std::max(canvas.rows, own.rows), std::max(canvas.columns, own.columns), image.channels};
    }
    return canvas;
  });
}

void nd::rotate_each(const ConstView& images, Span<const double> degrees, const View& out, const Axes& axes,
                     const RotateOptions& options, const Execution& execution) {
  as_operation("rotate", [&] {
    const ItemAxes item = warp_axes(images, axes, 2, options.has_alpha);
    const Shape image = item.item_shape(images.shape), canvas = rotate_each_shape(image, degrees, options);
    Transforms transforms;
    for (const double angle : degrees)
      transforms.matrices.push_back(
          checked_entries(matrix_of(rotation_to_source(image, angle, options, canvas))));
    warp_array(images, item, std::move(transforms),
               extents_of_angles(std::ssize(degrees), batch_shape(images.shape, item)), "angles", out, canvas,
               sampling_of(options), execution);
  });
}

}  // namespace halokit
