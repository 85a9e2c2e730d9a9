#include "ops/filter/geometry.h"

#include "core/views.h"

namespace halokit {

std::int64_t window_start(std::int64_t taps, std::int64_t origin, Mode mode, bool flipped) {
  if (mode != Mode::same) {
    if (origin != 0) fail("an origin applies only to mode same");
    return mode == Mode::full ? 1 - taps : 0;
  }
  if (origin < -(taps / 2) || origin > (taps - 1) / 2) {
    fail("origin {} is outside a kernel of {} taps: it must be from {} to {}", origin, taps, -(taps / 2),
         (taps - 1) / 2);
  }
  const std::int64_t anchor = taps / 2 + origin;
  return flipped ? anchor - (taps - 1) : -anchor;
}

Shape filtered_shape(Shape image, Shape kernel, Mode mode) {
  check_shape(image, "image");
  check_shape(kernel, "kernel");
  if (kernel.channels != 1) fail("the kernel has {} channels, but must have one", kernel.channels);
  if (mode == Mode::same) return image;
  if (mode == Mode::full)
    return {image.rows + kernel.rows - 1, image.columns + kernel.columns - 1, image.channels};
  if (kernel.rows > image.rows || kernel.columns > image.columns) {
    fail("mode valid has no output: the {} kernel does not fit in the {} image", describe(kernel),
         describe(image));
  }
  return {image.rows - kernel.rows + 1, image.columns - kernel.columns + 1, image.channels};
}

ItemAxes widened(ItemAxes axes, const nd::ConstView& array) {
  const auto stride = [&](int axis) { return std::abs(array.strides[axis]); };
  std::optional<int> inner, outer;
  std::int64_t between = 1;
  for (int axis = 0; axis < std::ssize(array.shape); ++axis) {
    if (axis == axes.columns || array.shape[axis] < 2) continue;
    const bool is_inner = stride(axis) < stride(axes.columns);
    if (is_inner) between *= array.shape[axis];
    if (axes.has(axis) || stride(axis) > max_extent) continue;
    if (is_inner && (!inner || stride(axis) > stride(*inner))) inner = axis;
    if (!is_inner && (!outer || stride(axis) < stride(*outer))) outer = axis;
  }
  if (inner && between > 4) return {axes.columns, *inner, axes.channels};
  return {outer, axes.columns, axes.channels};
}

Job filter_job(const ConstBatch& image, Shape kernel, const Batch& out, const ConvolveOptions& options,
               Operation operation) {
  if (options.origin_z != 0) fail("an origin along z needs a kernel of three axes");
  const bool flip = operation == Operation::convolve;
  return {image,
          out,
          options.border,
          options.fill,
          window_start(kernel.columns, options.origin.x, options.mode, flip),
          window_start(kernel.rows, options.origin.y, options.mode, flip)};
}

}  // namespace halokit
