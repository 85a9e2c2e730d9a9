// The public filters on arrays of any rank: each goes to the volumes' methods or to those of images.

#include "ops/volume/convolve.h"

#include <fmt/ranges.h>

#include "core/dtypes.h"
#include "exec/executor.h"
#include "halokit/nd.h"
#include "ops/filter/arrays.h"
#include "ops/filter/geometry.h"
#include "ops/filter/skipping.h"
#include "ops/filter/smoothing.h"
#include "ops/names.h"
#include "ops/volume/methods.h"

namespace halokit {
namespace {

VolumeJob with_inner_arrays(VolumeJob job, DType sums) {
  const Job inner = inner_job(job.job(), sums);
  return {inner.in, inner.out, job.border, inner.fill, job.start, job.channels};
}

void convolve_volumes(const nd::ConstView& images, const nd::ConstView& kernel, const nd::View& out,
                      const nd::Axes& named, const ConvolveOptions& options, const Execution& execution,
                      Operation operation) {
  const nd::Extents shape = convolved_shape(images, kernel.shape, named, options.mode);
  const std::vector<int> along = axes_along(images.shape, named, 3);
  const VolumeAxes axes(images, along);
  if (options.method == ConvolveMethod::matrix) fail("the matrix method takes no kernel of three axes");
  if (kernel.memory == Memory::cuda && images.memory == Memory::host)
    fail("the kernel is on the GPU, but the image is not");
  const nd::Extents origins{options.origin_z, options.origin.y, options.origin.x};
  const bool flip = operation == Operation::convolve;

  // A kernel that is flat along an axis is that of images.
  if (const auto flat = std::ranges::find(kernel.shape, 1) - kernel.shape.begin(); flat < 3) {
    static_cast<void>(window_start(1, origins[flat], options.mode, flip));
    const int rows = flat == 0 ? 1 : 0, columns = flat == 2 ? 1 : 2;
    ConvolveOptions planar = options;
    planar.origin = {origins[columns], origins[rows]};
    planar.origin_z = 0;
    return convolve_images(images, ItemAxes{rows, columns}.item(kernel), out, {along[rows], along[columns]},
                           planar, execution, operation);
  }

  const VolumeBatches volumes = VolumeBatches::of(images, out, axes, axes.size_of(shape), true);
  const Batches& batches = volumes.batches;
  if (batches.count() == 0) return;
  VolumeJob job{batches.in(), batches.out(), options.border, options.fill, {}, volumes.channels};
  const bool skips = has_nan_to_skip(options.nan, job.job());
  DType sums = sum_type(images.dtype, out.dtype);
  const Voxels origin = axes.sorted(origins);
  VolumeTaps taps = VolumeTaps::fetch(axes.sorted(kernel), sums, "kernel", execution);
  for (const int axis : {0, 1, 2})
    static_cast<void>(window_start(taps.size[axis], origin[axis], options.mode, flip));
  taps = taps.folded(axes.size_of(images.shape), origin, options);
  if (flip) taps = taps.flipped();
  for (const int axis : {0, 1, 2})
    job.start[axis] = window_start(taps.size[axis], origin[axis], options.mode, flip);

  const bool may_factor =
      options.method == ConvolveMethod::automatic || options.method == ConvolveMethod::separable;
  VolumeProblem problem{taps, may_factor ? taps.factors(sums) : std::nullopt, job, options.method};
  if (options.method == ConvolveMethod::separable && !problem.factors) {
    fail("the {} kernel is not separable: it is no product of three factors, to {} rounding",
         describe(voxels_of(ItemAxes{0, 1, 2}.item_shape(kernel.shape))), name_of(sums));
  }
  if (skips) {
    problem.may_transform = options.method == ConvolveMethod::fft ||
                            (!problem.factors && taps.size.samples() > max_summed_skipping_taps);
    if (problem.may_transform) sums = DType::float64;
    problem.job = with_inner_arrays(job, sums);
  }
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    return problem.cheapest(cpu, Rates::expected(cpu, on_gpu, sums)).cost;
  };
  Executor::on_best_device(
      execution, job.in, Traffic::of(batches), cost, Capture::allowed, [&](const Executor& executor) {
        const Call& call = executor.call();
        std::unique_ptr<Kernel> filter = problem.filter(call, problem.choose(call, sums), sums);
        if (skips) filter = skipping_filter(std::move(filter), sums, TapTotals::of(taps.rows()));
        executor.run(std::move(filter), batches, job.job());
      });
}

void convolve_array(const nd::ConstView& images, const nd::ConstView& kernel, const nd::View& out,
                    const nd::Axes& axes, const ConvolveOptions& options, const Execution& execution,
                    Operation operation) {
  as_operation(name_of(operation), [&] {
    check_array(kernel, "kernel");
    if (is_volume_kernel(kernel.shape, axes))
      return convolve_volumes(images, kernel, out, axes, options, execution, operation);
    convolve_images(images, kernel_axes(kernel.shape).item(kernel), out, axes, options, execution, operation);
  });
}

/// Correlates with `taps_for(axis, axes)` along each axis. The options have up to so many `values` for them.
template <class TapsFor>
void smooth(std::string_view name, const nd::ConstView& images, const nd::View& out, const nd::Axes& named,
            std::size_t values, const ConvolveOptions& options, const Execution& execution,
            const TapsFor& taps_for) {
  std::vector<int> along = filter_axes(images, named, values);
  const auto count = static_cast<int>(along.size());
  std::vector<std::vector<double>> taps(count);
  for (int axis = 0; axis < count; ++axis) taps[axis] = taps_for(axis, count);
  if (count < 3)
    return smooth_images(name, images, out, item_axes(images.shape, named, 1, 2), taps, options, execution);
  if (const auto alone = std::ranges::find(taps, std::vector{1.0}); alone != taps.end()) {
    along.erase(along.begin() + (alone - taps.begin()));
    taps.erase(alone);
    return smooth_images(name, images, out, {along[0], along[1]}, taps, options, execution);
  }

  const VolumeAxes axes(images, along);
  const Voxels size = axes.size_of(images.shape);
  const VolumeBatches volumes = VolumeBatches::of(images, out, axes, size, true);
  if (volumes.batches.count() == 0) return;
  const DType sums = sum_type(images.dtype, out.dtype);
  const TapTotals totals = TapTotals::of(taps[0]) * TapTotals::of(taps[1]) * TapTotals::of(taps[2]);
  check_weight(totals.weight, sums);
  const auto factor = [&](int axis) { return folded_taps(taps[axes.named(axis)], size[axis], options); };
  const VolumeFactors factors{factor(2), {factor(1), factor(0)}};
  const VolumeJob job{volumes.batches.in(), volumes.batches.out(),          options.border,
                      options.fill,         factors.size().centred_start(), volumes.channels};
  const bool skips = has_nan_to_skip(options.nan, job.job());
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    return separable_volume_cost(cpu, Rates::expected(cpu, on_gpu, sums), factors, job);
  };
  Executor::on_best_device(
      execution, job.in, Traffic::of(volumes.batches), cost, Capture::allowed, [&](const Executor& executor) {
        auto filter = separable_volume_filter(executor.call(), factors, sums,
                                              skips ? with_inner_arrays(job, sums) : job, !skips);
        executor.run(skips ? skipping_filter(std::move(filter), sums, totals) : std::move(filter),
                     volumes.batches, job.job());
      });
}

}  // namespace

nd::Extents convolved_shape(const nd::ConstView& images, const nd::Extents& kernel, const nd::Axes& axes,
                            Mode mode) {
  check_array(images, "image");
  if (!is_volume_kernel(kernel, axes)) {
    const ItemAxes item = item_axes(images.shape, axes, 1, 2);
    const Shape taps = kernel_axes(kernel).item_shape(kernel);
    if (!axes.along.empty() && !item.rows && taps.rows > 1)
      fail("the kernel has {} rows, but axes names only one axis", taps.rows);
    return item.with_item_shape(images.shape, filtered_shape(item.item_shape(images.shape), taps, mode));
  }
  nd::Extents shape = images.shape;
  const std::int64_t* taps = kernel.data();
  for (const int axis : axes_along(images.shape, axes, 3)) {
    if (*taps == 0 || shape[axis] == 0) fail("the {} is empty", *taps == 0 ? "kernel" : "volume");
    shape[axis] += mode == Mode::same ? 0 : mode == Mode::full ? *taps - 1 : 1 - *taps;
    if (shape[axis] < 1) {
      fail("mode valid has no output: a kernel of shape ({}) does not fit in an array of shape ({})",
           fmt::join(kernel, ", "), fmt::join(images.shape, ", "));
    }
    ++taps;
  }
  return shape;
}

void nd::convolve(const ConstView& images, const ConstView& kernel, const View& out, const Axes& axes,
                  const ConvolveOptions& options, const Execution& execution) {
  convolve_array(images, kernel, out, axes, options, execution, Operation::convolve);
}

void nd::correlate(const ConstView& images, const ConstView& kernel, const View& out, const Axes& axes,
                   const ConvolveOptions& options, const Execution& execution) {
  convolve_array(images, kernel, out, axes, options, execution, Operation::correlate);
}

void nd::gaussian(const ConstView& images, const std::vector<double>& sigma, const View& out,
                  const Axes& axes, const GaussianOptions& options, const Execution& execution) {
  as_operation("gaussian", [&] {
    smooth("gaussian", images, out, axes, std::max(sigma.size(), options.order.size()),
           {.border = options.border, .fill = options.fill, .nan = options.nan}, execution,
           [&](int axis, int count) {
             const int order = for_axis(options.order, "order", axis, count);
             if (order > 0 && options.nan == NanPolicy::skip)
               fail(
                   "nan=skip takes a weighted mean, which a derivative is not; fill the gaps with order 0 "
                   "first");
             return gaussian_taps(for_axis(sigma, "sigma", axis, count), order, options.truncate);
           });
  });
}

void nd::box(const ConstView& images, const Extents& size, const View& out, const Axes& axes,
             const BoxOptions& options, const Execution& execution) {
  as_operation("box", [&] {
    smooth("box", images, out, axes, size.size(),
           {.border = options.border, .fill = options.fill, .nan = options.nan}, execution,
           [&](int axis, int count) { return box_taps(for_axis(size, "size", axis, count)); });
  });
}

}  // namespace halokit
