#include "halokit/rotate.h"
#include "core/dtypes.h"
#include "exec/executor.h"
#include "halokit/nd.h"
#include "ops/warp/geometry.h"
#include "ops/warp/methods.h"

namespace halokit {

namespace {

/// Runs the kernel that `make_kernel(call)` gives. Its time on a GPU is nothing beside the two transfers.
template <class MakeKernel>
void run_warp(const Batches& batches, Interpolation interpolation, const Execution& execution,
              const MakeKernel& make_kernel) {
  const double core_seconds =
      std::array{0.8, 2.0, 4.0, 20.0}.at(static_cast<std::size_t>(interpolation)) * nanosecond;
  const auto samples = static_cast<double>(batches.out().items * batches.out().shape.samples());
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    return Cost{on_gpu ? 0 : samples * core_seconds / cpu.threads};
  };
  Executor::on_best_device(
      execution, batches.in(), Traffic::of(batches), cost, Capture::allowed,
      [&](const Executor& executor) { executor.run(make_kernel(executor.call()), batches); });
}

void check_warp(const Batches& batches, const WarpOptions& options) {
  const ConstView image = batches.in();
  check_input(image, "image");
  check_output(batches.out(), {batches.out().shape.rows, batches.out().shape.columns, image.shape.channels});
  if (options.has_alpha && image.shape.channels < 2) fail("an image with alpha needs at least two channels");
}

void warp_batches(const Batches& batches, const Affine& to_source, const WarpOptions& options,
                  const Execution& execution) {
  check_warp(batches, options);
  check_matrix(to_source);
  if (options.interpolation == Interpolation::scatter) fail("scatter applies only to rotate");
  run_warp(batches, interpolation_for(to_source, options.interpolation), execution, [&](const Call& call) {
    return warp_kernel(call, to_source, options, {batches.in(), batches.out()});
  });
}

/// The angles as an array of the images' shape.
nd::ConstView spread_angles(std::span<const double> degrees, const nd::Extents& shape, const ItemAxes& item) {
  nd::Extents strides(shape.size()), batch;
  std::int64_t left = std::ssize(degrees);
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (item.has(axis)) continue;
    batch.push_back(shape[axis]);
    if (left > 1) strides[axis] = left = shape[axis] > 0 && left % shape[axis] == 0 ? left / shape[axis] : -1;
  }
  if (left != 1 && !(degrees.empty() && item.count(shape) == 0)) {
    fail(
        "there are {} angles, but the batch has the shape ({}): give one for each item, or for each along "
        "its first axes",
        degrees.size(), fmt::join(batch, ", "));
  }
  return {degrees.data(), DType::float64, shape, strides};
}

Shape output_shape(Shape image, double degrees, const RotateOptions& options) {
  const Shape canvas = rotated_canvas(image, degrees, options);
  if (options.interpolation == Interpolation::scatter) {
    if (options.expand || options.center || options.fill != 0) {
      fail("scatter has a fixed canvas, center and fill: it takes none of expand, center and fill");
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
    return warp_batches(batches, rotation_to_source(image.shape, degrees, options),
                        {options.interpolation, options.fill, options.has_alpha}, execution);
  }
  run_warp(batches, options.interpolation, execution, [&](const Call& call) {
    return scatter_kernel(call, degrees, warp_type({batches.in(), batches.out()}, false));
  });
}

ItemAxes warp_axes(const nd::ConstView& images, nd::Axes axes, bool has_alpha) {
  axes.channels_last |= has_alpha;
  return item_axes(images, "image", axes);
}

}  // namespace

void warp_affine(ConstView image, const Affine& to_source, View out, const WarpOptions& options,
                 const Execution& execution) {
  as_operation("warp_affine", [&] { warp_batches({image, out}, to_source, options, execution); });
}

void nd::warp_affine(const ConstView& images, const Affine& to_source, const View& out, const Axes& axes,
                     const WarpOptions& options, const Execution& execution) {
  as_operation("warp_affine", [&] {
    const ItemAxes item = warp_axes(images, axes, options.has_alpha);
    Shape canvas = warp_axes(out, axes, options.has_alpha).item_shape(out.shape);
    canvas.channels = item.item_shape(images.shape).channels;
    const Batches batches(images, out, item, canvas, !options.has_alpha);
    if (batches.count() > 0) warp_batches(batches, to_source, options, execution);
  });
}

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
    const ItemAxes item = warp_axes(images, axes, options.has_alpha);
    const Batches batches(images, out, item, output_shape(item.item_shape(images.shape), degrees, options),
                          !options.has_alpha);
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
    const ItemAxes item = warp_axes(images, axes, options.has_alpha);
    const Shape image = item.item_shape(images.shape), canvas = rotate_each_shape(image, degrees, options);
    const ConstView angles = spread_angles(degrees, images.shape, item);
    const Batches batches(images, out, item, canvas, !options.has_alpha, &angles);
    if (batches.count() == 0) return;
    const WarpOptions sampling{options.interpolation, options.fill, options.has_alpha};
    check_warp(batches, sampling);
    std::vector<Affine> maps;
    for (std::int64_t index = 0; index < batches.count(); ++index) {
      const ConstBatch own = batches.in(index, 1);
      for (std::int64_t next = 0; next < own.items; ++next) {
        const double angle = static_cast<const double*>(own.data)[next * own.item_stride];
        check_matrix(maps.emplace_back(rotation_to_source(image, angle, options, canvas)));
      }
    }
    run_warp(batches, options.interpolation, execution, [&](const Call& call) {
      return each_item_kernel(call, maps, sampling, {batches.in(), batches.out()});
    });
  });
}

}  // namespace halokit
