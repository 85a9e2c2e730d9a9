#include <algorithm>
#include <optional>
#include <vector>

#include "ops/names.h"

#include "ops/stencil/solver.h"
#include "stencil_variants.h"

namespace halokit {
namespace {

/// Past this size a pass takes far longer than its launch.
constexpr std::int64_t max_graph_samples = 4 << 20;
constexpr std::int64_t min_graph_passes = 8;
constexpr std::int64_t max_graph_passes = 128;

/// Threads that have enough to do in a pass.
int useful_threads(double cell_updates, int threads) {
  return static_cast<int>(std::clamp<double>(cell_updates / 100e3, 1, threads));
}

/// Tiles as tall as the threads allow, since each repeats the work of its halo.
std::int64_t tile_rows(const schedules::StencilKnobs& knobs, const ConstBatch& planes, int threads) {
  const std::int64_t across = planes.items * ceil_div(planes.shape.columns, knobs.tile_width);
  std::int64_t down = ceil_div(planes.shape.rows, knobs.tile_height);
  while (across * down % threads != 0 && across * down < std::int64_t{4} * threads) ++down;
  const auto in_strips = [&](std::int64_t tiles) {
    return round_up(ceil_div(planes.shape.rows, tiles), knobs.strip);
  };
  return in_strips(in_strips(down) <= planes.shape.rows ? down : 2);
}

/// Passes of one variant.
struct Stretch {
  variants::stencil_variant variant;
  std::int64_t passes;
};

class StepSolver final : public Solver {
 public:
  StepSolver(const Workspace& space, int steps_per_pass)
      : space_(space),
        shape_{space.start.shape.rows, space.start.shape.columns, space.start.items},
        current_(space.start),
        next_(space.target),
        after_next_(space.target) {
    if (space.marked) {
      space_.source = *space.marked;
      space_.recurrence.source_scale = 1;
    }
    // A pass reflects the image only once.
    max_depth_ = std::max<std::int64_t>(std::min(shape_.rows, shape_.columns) - 1, 1);
    if (steps_per_pass > 0) max_depth_ = std::min<std::int64_t>(max_depth_, steps_per_pass);
    specialized_ = space.call.find_specialized([&] {
      return ProblemKey{fmt::format("stencil {} {}, {} taps, border {}", halokit::describe(shape_),
                                    name_of(space.start.dtype), space.recurrence.taps(),
                                    name_of(space.recurrence.border))};
    });
  }

  ConstBatch advance(std::int64_t done, std::int64_t steps) override {
    std::vector<Stretch> plan;
    std::int64_t passes = 0;
    for (std::int64_t left = steps; left > 0; left %= plan.back().variant.knobs.depth) {
      const variants::stencil_variant variant = choose(left);
      plan.push_back({variant, left / variant.knobs.depth});
      passes += plan.back().passes;
    }
    if (!spare_ && (done > 0 || passes > 1)) {
      after_next_ =
          spare_.emplace(space_.call, space_.start, Needs{.layout = Layout::planes, .own_copy = true}).view();
      if (done > 0 || passes % 2 == 0) {
        next_ = after_next_;
        after_next_ = space_.target;
      }
    }
    for (const auto& [variant, count] : plan) {
      for (std::int64_t left = count; left > 0; left -= max_graph_passes)
        run({variant, std::min(left, max_graph_passes)});
    }
    if (steps > longest_advance_) variant_ = plan.front().variant;
    longest_advance_ = std::max(longest_advance_, steps);
    steps_ = done + steps;
    return current_;
  }

  [[nodiscard]] std::int64_t stride(std::int64_t done, bool watched) const override {
    const int threads = space_.call.on_gpu() ? 0 : space_.call.threads;
    double steps = 0.1 / step_seconds(shape_, space_.start.dtype, space_.recurrence.taps(), 1, threads);
    if (watched) steps = std::min(steps, static_cast<double>(done) / 8);
    // Unless it is watched, even the largest image takes its deepest pass whole.
    const auto wanted = static_cast<std::int64_t>(std::max(steps, watched ? 16.0 : 32.0));
    return wanted - wanted % choose(wanted).knobs.depth;
  }

  void describe(Report& report) const override {
    const int taps = space_.recurrence.taps();
    report.method = "step";
    report.variant = variant_ ? halokit::describe(*variant_) : "none";
    report.flops +=
        (taps == 9 ? 18 : 2 * taps - 4) * static_cast<double>(shape_.samples()) * static_cast<double>(steps_);
  }

 private:
  /// The table lists the fastest first.
  [[nodiscard]] variants::stencil_variant choose(std::int64_t steps) const {
    return space_.call.choose(variants::stencil, space_.start.dtype,
                              {shape_.rows * shape_.columns, space_.recurrence.taps(),
                               std::min(steps, max_depth_), space_.marked.has_value()},
                              specialized_);
  }

  void run(const Stretch& stretch) {
    if (space_.call.on_gpu() && stretch.passes >= min_graph_passes &&
        shape_.rows * shape_.columns <= max_graph_samples) {
      cuda::run_as_graph(space_.call.queue, key_of(stretch),
                         [&](cuda::Queue queue) { launch_passes(space_.call.on(queue), stretch); });
    } else {
      launch_passes(space_.call, stretch);
    }
    if (stretch.passes % 2 == 1) std::swap(next_, after_next_);
    current_ = after_next_;
  }

  void launch_passes(Call call, const Stretch& stretch) const {
    const std::int64_t together = planes_per_launch(call, {current_, space_.source, next_, after_next_});
    call.threads = useful_threads(
        static_cast<double>(together * shape_.rows * shape_.columns * stretch.variant.knobs.depth),
        call.threads);
    for (std::int64_t first = 0; first < current_.items; first += together) {
      ConstBatch from = crop_items(current_, first, together);
      const std::int64_t rows = tile_rows(stretch.variant.knobs, from, call.threads);
      for (std::int64_t pass = 0; pass < stretch.passes; ++pass) {
        const Batch to = crop_items(pass % 2 == 0 ? next_ : after_next_, first, together);
        launch_on_planes(call, stretch.variant, space_.recurrence, from,
                         crop_items(space_.source, first, together), rows, Buffer::of(to));
        from = to;
      }
    }
  }

  /// All that `launch_passes` depends on.
  [[nodiscard]] std::string key_of(const Stretch& stretch) const {
    std::string key;
    const auto add = [&](const auto&... values) {
      (key.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
    };
    const Recurrence& recurrence = space_.recurrence;
    add(stretch.variant.function, static_cast<const void*>(stretch.variant.specialized), stretch.passes,
        shape_, recurrence.weights, recurrence.border, recurrence.source_scale);
    for (const ConstBatch& planes : {current_, space_.source, ConstBatch(next_), ConstBatch(after_next_)})
      add(planes.data, planes.strides, planes.item_stride);
    return key;
  }

  Workspace space_;
  Shape shape_;  ///< With a channel for each plane.
  std::int64_t max_depth_;
  const Specialized* specialized_;
  std::optional<Staged> spare_;
  ConstBatch current_;
  Batch next_;  // Where the coming passes write, by turns.
  Batch after_next_;
  std::optional<VariantInfo> variant_;
  std::int64_t longest_advance_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace

std::unique_ptr<Solver> step_solver(const Workspace& space, int steps_per_pass) {
  if (space.recurrence.in_volume) return volume_solver(space, steps_per_pass);
  return std::make_unique<StepSolver>(space, steps_per_pass);
}

double step_seconds(Shape shape, DType dtype, int taps, std::int64_t steps, int threads) {
  const auto cells = static_cast<double>(shape.rows * shape.columns);
  const double weight = (dtype == DType::float64 ? 2 : 1) * (taps == 27 ? 5 : taps >= 7 ? 2 : 1);
  const double step =
      threads == 0 ? weight * (0.45e-6 + cells / 1.2e12)
                   : 0.2e-6 + weight * cells / (3.2e9 * parallel_gain(useful_threads(8 * cells, threads)));
  return step * static_cast<double>(shape.channels) * static_cast<double>(steps);
}

}  // namespace halokit
