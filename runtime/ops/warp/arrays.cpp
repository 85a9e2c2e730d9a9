#include "ops/warp/arrays.h"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "exec/executor.h"
#include "ops/warp/methods.h"

namespace halokit {
namespace {

/// The strides that spread an array of the extents `leading` over the items of another.
nd::Extents spread_over_items(const nd::Extents& leading, const nd::Extents& array, const ItemAxes& item,
                              std::string_view what) {
  const nd::Extents batch = batch_shape(array, item), dense = nd::dense_strides(leading);
  for (std::size_t axis = 0; axis < leading.size(); ++axis) {
    if (leading[axis] != 1 && (axis >= batch.size() || leading[axis] != batch[axis]))
      fail(
          "there are ({}) {}, but the batch has the shape ({}): give one, one for each item, or one for each "
          "along its first axes",
          fmt::join(leading, ", "), what, fmt::join(batch, ", "));
  }
  nd::Extents strides(array.size());
  for (std::size_t axis = 0, next = 0; axis < array.size() && next < leading.size(); ++axis) {
    if (item.has(static_cast<int>(axis))) continue;
    strides[axis] = leading[next] > 1 ? dense[next] : 0;
    ++next;
  }
  return strides;
}

/// The channels of a volume are a part of the batch, so those with fills of their own go one by one.
void warp_each_channel(nd::ConstView images, const ItemAxes& item, const Transforms& transforms,
                       const nd::Extents& leading, std::string_view what, nd::View out, Shape canvas,
                       WarpOptions options, const Execution& execution) {
  const std::vector<double> fills = std::exchange(options.fills, {});
  const int last = static_cast<int>(images.shape.size()) - 1;
  if (item.has(last) || images.shape.back() != std::ssize(fills))
    fail("there are {} fills, but the volume has {} channels", fills.size(),
         item.has(last) ? 1 : images.shape.back());
  check_output_array(out, item.with_item_shape(images.shape, canvas));
  images.shape.back() = out.shape.back() = 1;
  for (const double fill : fills) {
    options.fill = fill;
    warp_array(images, item, transforms, leading, what, out, canvas, options, execution);
    images = shifted(images, images.strides.back());
    out = shifted(out, out.strides.back());
  }
}

}  // namespace

ItemAxes warp_axes(const nd::ConstView& images, nd::Axes axes, int rank, bool has_alpha) {
  if (rank == 2) {
    axes.channels_last |= has_alpha;
    return item_axes(images, "image", axes);
  }
  if (has_alpha) fail("a volume has no opacity");
  check_array(images, "volume");
  const std::vector<int> along = axes_along(images.shape, axes, 3);
  return {along[0], along[1], along[2]};
}

nd::Extents batch_shape(const nd::Extents& array, const ItemAxes& item) {
  nd::Extents batch;
  for (int axis = 0; axis < std::ssize(array); ++axis) {
    if (!item.has(axis)) batch.push_back(array[axis]);
  }
  return batch;
}

void check_warp(const Batches& batches, int rank, const WarpOptions& options) {
  if (options.interpolation == Interpolation::scatter) fail("scatter applies only to rotate");
  const ConstView image = batches.in();
  if (rank == 3) {
    check_volume(image, "volume");
    return check_volume(batches.out(), "output");
  }
  check_input(image, "image");
  check_output(batches.out(), {batches.out().shape.rows, batches.out().shape.columns, image.shape.channels});
  if (options.has_alpha && image.shape.channels < 2) fail("an image with alpha needs at least two channels");
  if (!options.fills.empty() && std::ssize(options.fills) != image.shape.channels)
    fail("there are {} fills, but the image has {} channels", options.fills.size(), image.shape.channels);
}

// A warp's time on a GPU is nothing beside the two transfers.
void run_warp(const Batches& batches, Interpolation interpolation, const Execution& execution,
              const std::function<std::unique_ptr<Kernel>(const Call&)>& make_kernel) {
  const double core_seconds =
      std::array{0.8, 2.0, 4.0, 20.0, 10.0, 10.0, 20.0, 20.0}.at(static_cast<std::size_t>(interpolation)) *
      nanosecond;
  const auto samples = static_cast<double>(batches.out().items * batches.out().shape.samples());
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    return Cost{on_gpu ? 0 : samples * core_seconds / cpu.threads};
  };
  Executor::on_best_device(
      execution, batches.in(), Traffic::of(batches), cost, Capture::allowed,
      [&](const Executor& executor) { executor.run(make_kernel(executor.call()), batches); });
}

void warp_batches(const Batches& batches, const Transforms& transforms, const WarpOptions& options,
                  const Execution& execution) {
  check_warp(batches, transforms.rank, options);
  run_warp(batches, transforms.are_integral() ? Interpolation::nearest : options.interpolation, execution,
           [&](const Call& call) {
             return warp_kernel(call, transforms, options, {batches.in(), batches.out()});
           });
}

void warp_array(const nd::ConstView& images, const ItemAxes& item, Transforms transforms,
                const nd::Extents& leading, std::string_view what, const nd::View& out, Shape canvas,
                const WarpOptions& options, const Execution& execution) {
  if (transforms.rank == 3 && !options.fills.empty())
    return warp_each_channel(images, item, transforms, leading, what, out, canvas, options, execution);

  // Batches may put the items in another order, so their transforms' numbers go along as an input.
  const nd::Extents strides = spread_over_items(leading, images.shape, item, what);
  std::vector<double> numbers(
      std::reduce(leading.begin(), leading.end(), std::int64_t{1}, std::multiplies()));
  std::iota(numbers.begin(), numbers.end(), 0);
  const nd::ConstView spread(numbers.data(), DType::float64, images.shape, strides);
  const bool may_interleave = transforms.rank == 2 && !options.has_alpha && options.fills.empty();
  const Batches batches(images, out, item, canvas, may_interleave, numbers.size() > 1 ? &spread : nullptr);
  if (batches.count() == 0) return;
  for (std::int64_t index = 0; numbers.size() > 1 && index < batches.count(); ++index) {
    const ConstBatch own = batches.in(index, 1);
    for (std::int64_t next = 0; next < own.items; ++next)
      transforms.owners.push_back(std::llround(static_cast<const double*>(own.data)[next * own.item_stride]));
  }
  warp_batches(batches, transforms, options, execution);
}

}  // namespace halokit
