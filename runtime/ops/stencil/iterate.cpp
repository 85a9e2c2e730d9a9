#include "ops/stencil/iterate.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>

#include "core/volumes.h"
#include "exec/convert.h"
#include "ops/pointwise/combine.h"
#include "ops/stencil/norms.h"

namespace halokit {
namespace {

/// A look at the residual costs several steps. If nobody reads it, it only finds an overflow before the end.
constexpr std::int64_t steps_between_checks = 128;

/// For a batch whose layout is `planes`.
Batch channel_planes(const Batch& images) {
  const std::int64_t channels = images.shape.channels;
  return {channel_of(images, 0), images.items * channels,
          channels > 1 ? images.strides.channel : images.item_stride};
}

/// The way back, to images like `like`.
ConstBatch images_of(ConstBatch planes, const ConstBatch& like) {
  planes.shape = like.shape;
  planes.strides.channel = planes.item_stride;
  return {planes, like.items, like.shape.channels * planes.item_stride};
}

/// For planes whose norm is not finite.
[[noreturn]] void refuse(const Call& call, const ConstBatch& planes, std::string_view name) {
  const Staged copy(call.on_host(), planes, {DType::float64, Layout::adjacent, true});
  convert(call, planes, copy.view());
  const auto* const first = static_cast<const double*>(copy.view().data);
  const auto* const end = first + planes.items * planes.shape.samples();
  const auto* const bad = std::find_if(first, end, [](double value) { return !std::isfinite(value); });
  if (bad == end) fail("the {} is too large: the sum of its squares overflows", name);
  const std::int64_t sample = (bad - first) % planes.shape.samples(), pixel = sample / planes.shape.channels;
  fail("the {} is not finite: it holds {} at {}{},{}", name, *bad,
       planes.shape.channels > 1 ? fmt::format("{},", sample % planes.shape.channels) : "",
       pixel % planes.shape.columns, pixel / planes.shape.columns);
}

struct Outcome {
  ConstBatch image;
  Convergence convergence;
};

Outcome converge(const Iteration& job, const Workspace& space, Solver& solver) {
  const Norms first = measure_norms(space, space.start, job.tolerance || job.iterations == 0, true);
  if (!std::isfinite(first.image)) refuse(space.call, space.start, job.names[0]);
  if (!std::isfinite(first.source)) refuse(space.call, space.source, job.names[1]);
  const double scale = first.source > 0 ? first.source : first.image > 0 ? first.image : 1;
  const std::int64_t limit = job.iterations.value_or(std::int64_t{1} << 62);

  const bool watched = job.tolerance && job.stops_early;
  Outcome now{space.start, {0, first.change / scale}};
  auto& [done, residual, converged] = now.convergence;
  Convergence best = now.convergence;
  std::int64_t last_look = 0;
  while (true) {
    converged = watched ? residual <= *job.tolerance : done == limit;
    if (residual < best.residual) best = now.convergence;
    // Only rounding keeps Jacobi's residual from falling through half of a run.
    const bool stalled = !job.iterations && done / 2 >= std::max<std::int64_t>(best.iterations, 32);
    if (converged || stalled || done == limit) return now;
    if (done > 0 && job.progress && !job.progress(now.convergence)) return now;

    const std::int64_t steps = std::min(solver.stride(done, watched), limit - done);
    now.image = solver.advance(done, steps);
    done += steps;
    const bool is_read = watched || job.progress || done == limit;
    if (!job.wants_residual || (!is_read && done - last_look < steps_between_checks)) continue;
    last_look = done;
    const Norms norms = measure_norms(space, now.image, true, false);
    if (!std::isfinite(norms.image))
      fail("the iteration diverged: it overflowed {} within {} steps", name_of(job.dtype()), done);
    residual = norms.change / scale;
  }
}

using MakeSolver = std::function<std::unique_ptr<Solver>(const Workspace&)>;

/// Iterates some images together.
Convergence solve(const Call& call, const Iteration& job, const ConstBatch& start, const ConstBatch& source,
                  const ConstBatch& fixed, const Batch& out, const MakeSolver& make_solver) {
  const Call inner = call.unreported();
  const bool of_volumes = job.recurrence.in_volume.has_value();
  const auto needs = [&](const ConstBatch& batch, bool own_copy = false) {
    return Needs{job.dtype(), of_volumes ? Layout::adjacent : Layout::planes,
                 own_copy || (of_volumes && !is_dense(batch))};
  };
  const auto items_of = [&](const Staged& staged) {
    return of_volumes ? staged.view() : channel_planes(staged.view());
  };
  std::optional<StagedInput> staged_start, staged_source, marked;
  call.timed(&Report::copy_in_seconds, [&] {
    staged_start.emplace(inner, start, needs(start));
    if (!same_samples(start, source)) staged_source.emplace(inner, source, needs(source));
    if (job.has_fixed_cells) marked.emplace(inner, fixed, needs(fixed, true));
  });
  const Staged& own_source = staged_source ? *staged_source : *staged_start;
  const Staged target(inner, out,
                      needs(out, overlap(out, staged_start->view()) || overlap(out, own_source.view())));
  Workspace space{inner, job.recurrence, items_of(*staged_start), items_of(own_source), items_of(target)};
  if (marked) {
    space.marked = items_of(*marked);
    combine(inner, space.source, {abi::combine_mark, *space.marked, job.recurrence.source_scale},
            items_of(*marked));
  }

  const std::unique_ptr<Solver> solver = make_solver(space);
  Outcome outcome;
  call.timed(&Report::compute_seconds, [&] { outcome = converge(job, space, *solver); });
  call.timed(&Report::copy_out_seconds, [&] {
    if (same_samples(outcome.image, space.target) && !target.is_copy()) return;
    // After no steps the result is the start, which may overlap the output.
    const ConstBatch result = of_volumes ? outcome.image : images_of(outcome.image, out);
    convert(inner, StagedInput(inner, result, {.own_copy = overlap(result, out)}).view(), out);
  });
  if (call.report != nullptr) solver->describe(*call.report);
  return outcome.convergence;
}

}  // namespace

void Iteration::validate() const {
  const ConstView start = arrays.in(), source = arrays.in(0, 1);
  const auto check = recurrence.in_volume ? check_volume : check_input;
  check(start, names[0]);
  check(source, names[1]);
  if (has_fixed_cells) {
    check(arrays.in(0, 2), "mask of fixed cells");
    if (arrays.in(0, 2).shape != start.shape)
      fail("the {} is {}, but the mask of fixed cells is {}", names[0], describe(start.shape),
           describe(arrays.in(0, 2).shape));
  }
  if (recurrence.in_volume) check_sample_count(start.shape, names[0]);
  if (start.shape != source.shape)
    fail("the {} is {}, but the {} is {}", names[0], describe(start.shape), names[1], describe(source.shape));
  check_output(arrays.out(), start.shape);
  if (start.shape.rows * start.shape.columns > max_indexed_samples)
    fail("the {} is {}, but the limit is {} samples in a channel", names[0], describe(start.shape),
         max_indexed_samples);
  if (iterations.value_or(0) < 0) fail("iterations must be 0 or more, not {}", *iterations);
  if (!(tolerance.value_or(0) >= 0)) fail("the tolerance must be 0 or more, not {}", *tolerance);
  if (steps_per_pass < 0) fail("steps per pass must be 0 or more, not {}", steps_per_pass);
}

DType Iteration::dtype() const {
  if (needs_float64) return DType::float64;
  const auto wide = [](DType type) { return type != DType::uint8 && type != DType::float32; };
  const bool any_wide = wide(arrays.in().dtype) || wide(arrays.in(0, 1).dtype) || wide(arrays.out().dtype);
  return any_wide ? DType::float64 : DType::float32;
}

Shape Iteration::shape() const {
  Shape all = arrays.out().shape;
  if (recurrence.in_volume) all.columns *= std::exchange(all.channels, 1);
  all.channels *= arrays.items();
  return all;
}

nd::ConstView second_input(const nd::ConstView& images, const ItemAxes& axes,
                           const std::optional<nd::ConstView>& for_each,
                           const std::optional<ConstView>& for_all, std::string_view what) {
  if (for_each) {
    if (for_all) fail("there is both one {0} for all images, and a {0} for each", what);
    check_array(*for_each, what);
    if (for_each->shape != images.shape)
      fail("the {} has the shape ({}), but must have ({})", what, fmt::join(for_each->shape, ", "),
           fmt::join(images.shape, ", "));
    return *for_each;
  }
  if (!for_all) return images;
  if (const Shape image = axes.item_shape(images.shape); for_all->shape != image)
    fail("the {} is {}, but the images are {}", what, describe(for_all->shape), describe(image));
  nd::ConstView repeated(for_all->data, for_all->dtype, images.shape, nd::Extents(images.shape.size()),
                         for_all->memory);
  repeated.strides[axes.columns] = for_all->strides.column;
  if (axes.rows) repeated.strides[*axes.rows] = for_all->strides.row;
  if (axes.channels) repeated.strides[*axes.channels] = for_all->strides.channel;
  return repeated;
}

ItemAxes iterated_axes(const nd::ConstView& images, std::string_view what, const nd::Axes& axes,
                       bool of_volumes) {
  if (!of_volumes) return item_axes(images, what, axes);
  check_array(images, what);
  return VolumeAxes(images, axes_along(images.shape, axes, 3)).item;
}

Convergence iterate(const Executor& executor, const Iteration& job, const MakeSolver& make_solver) {
  const Batches& arrays = job.arrays;
  for (const int input : {0, 1}) executor.check_beside_input(arrays.in(0, input), job.names.at(input));
  if (job.has_fixed_cells) executor.check_beside_input(arrays.in(0, 2), "mask of fixed cells");
  executor.check_beside_input(arrays.out(), "output");
  const Call& call = executor.call();

  // Images go together up to a limit on their stand-ins, unless each must stop at its own tolerance.
  const std::int64_t fitting =
      call.chunk_bytes(call.on_gpu() ? 256 << 20 : 16 << 20) / dense_bytes(arrays.out().shape, job.dtype());
  const std::int64_t together = job.tolerance ? 1 : std::max<std::int64_t>(fitting, 1);
  const Snapshot starts(call, arrays, 0), sources(call, arrays, 1);
  std::optional<Snapshot> own_fixed;
  const Snapshot& fixed = job.has_fixed_cells ? own_fixed.emplace(call, arrays, 2) : starts;
  std::optional<Convergence> worst;
  for (std::int64_t index = 0; index < arrays.count(); ++index) {
    for (std::int64_t first = 0; first < arrays.out().items; first += together) {
      const Convergence result =
          solve(call, job, crop_items(starts[index], first, together),
                crop_items(sources[index], first, together), crop_items(fixed[index], first, together),
                crop_items(arrays.out(index), first, together), make_solver);
      if (!worst ||
          std::pair(!result.converged, result.residual) > std::pair(!worst->converged, worst->residual))
        worst = result;
    }
  }
  return *worst;
}

}  // namespace halokit
