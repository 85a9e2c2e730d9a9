#include <algorithm>
#include <bit>

#include "halokit/nd.h"
#include "halokit/stencil.h"
#include "ops/stencil/iterate.h"

namespace halokit {
namespace {

using Method = ReconstructMethod;

constexpr Recurrence jacobi{{0, 0.25, 0, 0.25, 0, 0.25, 0, 0.25, 0}, Border::constant, -0.25};
constexpr Recurrence jacobi_in_volume{{}, Border::constant, -1.0 / 6, cross_weights(1.0 / 6, 0)};

/// The transform's rounding errors grow faster than the shorter side. At this one, float32 is off by 0.06
/// grey levels on 8-bit noise.
bool outgrows_float32(Shape shape) { return std::min(shape.rows, shape.columns) > 4096; }

/// `automatic` only where speed decides.
Method method_asked_for(const ReconstructOptions& options) {
  const bool has_end = options.iterations || options.tolerance;
  Method method = options.method;
  if (method == Method::automatic && !has_end) method = Method::exact;
  if (method == Method::automatic && options.steps_per_pass != 0) method = Method::step;
  if (method == Method::exact && options.iterations) fail("method exact takes no iterations");
  if (method != Method::exact && !has_end) fail("methods step and spectral need iterations or a tolerance");
  if (method != Method::step && options.steps_per_pass != 0) fail("steps per pass apply only to method step");
  return method;
}

struct Plan {
  Method method;
  double seconds;  ///< Without start-up.
};

/// `threads` is 0 for a GPU.
Plan plan_for(const Iteration& job, Method method, int threads) {
  const Shape shape = job.shape();
  // The slowest error shrinks by a factor of about 100 in as many steps as a square image has pixels.
  const std::int64_t side = std::min(shape.rows, shape.columns);
  const std::int64_t steps = job.iterations.value_or(side * side);
  const int transforms = job.tolerance && method != Method::exact
                             ? static_cast<int>(std::bit_width(static_cast<std::uint64_t>(steps / 16) | 1))
                             : 1;
  const auto startup = [&](bool with_cufft) {
    return threads == 0 && job.arrays.out().memory == Memory::host ? startup_seconds(with_cufft) : 0;
  };
  const Plan by_steps{Method::step, step_seconds(shape, job.dtype(), job.recurrence.taps(), steps, threads)};
  const Plan by_transform{
      method == Method::exact ? method : Method::spectral,
      transforms * spectral_seconds(shape, outgrows_float32(shape) ? DType::float64 : job.dtype(), threads)};
  if (method != Method::automatic) return method == Method::step ? by_steps : by_transform;
  return startup(false) + by_steps.seconds < startup(true) + by_transform.seconds ? by_steps : by_transform;
}

Convergence reconstruct_batches(const Batches& arrays, bool of_volumes, bool has_start,
                                const ReconstructOptions& options, const Execution& execution) {
  Iteration job{arrays,
                {has_start ? "start" : "edge image", "edge image"},
                of_volumes ? jacobi_in_volume : jacobi,
                options.iterations,
                options.tolerance,
                options.steps_per_pass,
                options.progress};
  job.validate();
  const Method asked = method_asked_for(options);
  if (asked == Method::exact) job.iterations = 1;

  // Starting CUDA changes the GPU's plan, so it is made first.
  const Plan gpu_plan = plan_for(job, asked, 0);
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    return on_gpu ? Cost{gpu_plan.seconds, gpu_plan.method != Method::step}
                  : Cost{plan_for(job, asked, cpu.threads).seconds};
  };
  return Executor::on_best_device(
      execution, arrays.in(0, 1), job.traffic(), cost, Capture::refused, [&](const Executor& executor) {
        const Call& call = executor.call();
        Method method = (call.on_gpu() ? gpu_plan : plan_for(job, asked, call.threads)).method;
        if (call.on_gpu() && asked == Method::automatic && method != Method::step &&
            !cufft_problem(call).empty())
          method = Method::step;
        job.needs_float64 = method != Method::step && outgrows_float32(job.shape());

        // The limit is the answer even where the start is within the tolerance.
        job.stops_early = method != Method::exact;
        const Convergence result = iterate(executor, job, [&](const Workspace& space) {
          return method == Method::step ? step_solver(space, job.steps_per_pass)
                                        : spectral_solver(space, method == Method::exact);
        });
        if (method != Method::exact) return result;
        return Convergence{0, result.residual, !options.tolerance || result.residual <= *options.tolerance};
      });
}

}  // namespace

Convergence reconstruct(ConstView edges, View out, const ReconstructOptions& options,
                        const Execution& execution) {
  return as_operation("reconstruct", [&] {
    return reconstruct_batches({options.start.value_or(edges), out, edges}, false, options.start.has_value(),
                               options, execution);
  });
}

Convergence nd::reconstruct(const ConstView& edges, const View& out, const Axes& axes,
                            const ReconstructOptions& options, const Execution& execution,
                            const std::optional<ConstView>& starts) {
  return as_operation("reconstruct", [&] {
    const bool of_volumes = axes.along.size() == 3;
    const ItemAxes item = iterated_axes(edges, "edge image", axes, of_volumes);
    if (of_volumes && options.start) fail("volumes take `starts`, which has their shape");
    const Batches arrays(second_input(edges, item, starts, options.start, "start"), out, item,
                         item.item_shape(edges.shape), false, &edges);
    if (arrays.count() == 0) return Convergence{.converged = true};
    return reconstruct_batches(arrays, of_volumes, starts || options.start, options, execution);
  });
}

}  // namespace halokit
