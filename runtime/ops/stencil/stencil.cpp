#include <cmath>

#include "core/volumes.h"
#include "halokit/nd.h"
#include "halokit/stencil.h"
#include "ops/filter/arrays.h"
#include "ops/stencil/iterate.h"

namespace halokit {

namespace {

Convergence run_steps(const Iteration& job, const Execution& execution) {
  job.validate();
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    return Cost{step_seconds(job.shape(), job.dtype(), job.recurrence.taps(), *job.iterations,
                             on_gpu ? 0 : cpu.threads)};
  };
  return Executor::on_best_device(
      execution, job.arrays.in(), job.traffic(), cost, Capture::refused, [&](const Executor& executor) {
        return iterate(executor, job,
                       [&](const Workspace& space) { return step_solver(space, job.steps_per_pass); });
      });
}

Recurrence read_weights(const ConstView& weights, bool of_volumes, const Execution& execution) {
  check_input(weights, "table of weights");
  if (weights.shape != Shape{3, 3, of_volumes ? 3 : 1})
    fail("the weights are {}, but must be {}", describe(weights.shape), of_volumes ? "3x3x3" : "3x3");
  const std::vector<double> values = fetch_samples(weights, execution);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i]))
      fail("the weight at {},{}{} is not finite", i % 3, i / 3 % 3,
           of_volumes ? fmt::format(",{}", i / 9) : "");
  }
  Recurrence recurrence;
  std::ranges::copy(values, of_volumes ? recurrence.in_volume.emplace().begin() : recurrence.weights.begin());
  return recurrence;
}

Convergence stencil_batches(const Batches& arrays, bool has_source, bool has_fixed_cells,
                            Recurrence recurrence, std::int64_t iterations, const StencilOptions& options,
                            const Execution& execution) {
  recurrence.border = options.border;
  recurrence.source_scale = has_source ? 1 : 0;
  return run_steps({.arrays = arrays,
                    .names = {"image", has_source ? "source" : "image"},
                    .recurrence = recurrence,
                    .iterations = iterations,
                    .tolerance = options.tolerance,
                    .steps_per_pass = options.steps_per_pass,
                    .progress = options.progress,
                    .has_fixed_cells = has_fixed_cells},
                   execution);
}

void edges_batches(const Batches& arrays, bool of_volumes, const Execution& execution) {
  Recurrence laplacian{{0, 1, 0, 1, -4, 1, 0, 1, 0}};
  if (of_volumes) laplacian.in_volume = cross_weights(1, -6);
  run_steps({.arrays = arrays,
             .names = {"image", "image"},
             .recurrence = laplacian,
             .iterations = 1,
             .wants_residual = false},
            execution);
}

}  // namespace

Convergence stencil(ConstView image, ConstView weights, View out, std::int64_t iterations,
                    const StencilOptions& options, const Execution& execution) {
  return as_operation("stencil", [&] {
    return stencil_batches({image, out, options.source.value_or(image), options.fixed.value_or(image)},
                           options.source.has_value(), options.fixed.has_value(),
                           read_weights(weights, false, execution), iterations, options, execution);
  });
}

Convergence nd::stencil(const ConstView& images, const ConstView& weights, const View& out,
                        std::int64_t iterations, const Axes& axes, const StencilOptions& options,
                        const Execution& execution, const std::optional<ConstView>& sources,
                        const std::optional<ConstView>& fixed) {
  return as_operation("stencil", [&] {
    check_array(weights, "table of weights");
    const bool of_volumes = is_volume_kernel(weights.shape, axes);
    const ItemAxes item = iterated_axes(images, "image", axes, of_volumes);
    if (of_volumes && (options.source || options.fixed))
      fail("volumes take `sources` and `fixed`, which have their shape");
    const ConstView source = second_input(images, item, sources, options.source, "source");
    const ConstView held = second_input(images, item, fixed, options.fixed, "mask of fixed cells");
    const Batches arrays(images, out, item, item.item_shape(images.shape), false, &source, &held);
    if (arrays.count() == 0) return Convergence{.converged = true};
    const halokit::ConstView table =
        of_volumes ? VolumeAxes(images, axes_along(images.shape, axes, 3)).sorted(weights)
                   : kernel_axes(weights.shape).item(weights);
    return stencil_batches(arrays, sources || options.source, fixed || options.fixed,
                           read_weights(table, of_volumes, execution), iterations, options, execution);
  });
}

void edges(ConstView image, View out, const Execution& execution) {
  as_operation("edges", [&] { edges_batches({image, out, image}, false, execution); });
}

void nd::edges(const ConstView& images, const View& out, const Axes& axes, const Execution& execution) {
  as_operation("edges", [&] {
    const bool of_volumes = axes.along.size() == 3;
    const ItemAxes item = iterated_axes(images, "image", axes, of_volumes);
    const Batches arrays(images, out, item, item.item_shape(images.shape), false);
    if (arrays.count() > 0) edges_batches(arrays, of_volumes, execution);
  });
}

}  // namespace halokit
