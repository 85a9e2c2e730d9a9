#include "exec/convert.h"
#include "ops/pointwise/combine.h"
#include "ops/stencil/solver.h"
#include "volume_stencil_variants.h"

namespace halokit {
namespace {

constexpr std::int64_t max_slabs = 64;  ///< Of a volume.

/// Tiles as deep as the device allows, since each repeats the work of its halo.
std::int64_t tile_planes(const Call& call, const schedules::VolumeStencilKnobs& knobs,
                         const ConstBatch& volumes) {
  const Voxels size = voxels_of(volumes.shape);
  const std::int64_t width = knobs.tile_width - (call.on_gpu() ? 2 * knobs.depth : 0);
  const std::int64_t tiles = volumes.items * ceil_div(size.x, width) * ceil_div(size.y, knobs.tile_height);
  const std::int64_t wanted = call.on_gpu() ? 14 * call.queue.gpu->info.multiprocessors : 4 * call.threads;
  const std::int64_t deep =
      std::min({ceil_div(wanted, tiles), ceil_div(size.z, 12 * std::int64_t{knobs.depth}), max_slabs});
  return ceil_div(size.z, deep);
}

/// Steps are linear, so `depth` of them are that many without a source, plus what they make of zeros.
class VolumeSolver final : public Solver {
 public:
  VolumeSolver(const Workspace& space, int steps_per_pass)
      : space_(space),
        zeros_(space.call, {1, space.start.shape.channels}, space.start.dtype),
        added_(space.source),
        scale_(space.recurrence.source_scale),
        current_(space.start) {
    const Recurrence& recurrence = space.recurrence;
    const Voxels size = voxels_of(space.start.shape);
    // A pass reflects the volume only once, and the reflection must see the same weights.
    if (recurrence.is_symmetric() || recurrence.border == Border::wrap ||
        recurrence.border == Border::constant)
      max_depth_ = std::max<std::int64_t>(std::min({size.x, size.y, size.z}) - 1, 1);
    if (steps_per_pass > 0) max_depth_ = std::min<std::int64_t>(max_depth_, steps_per_pass);
    clear(space.call, zeros_.view());
    if (scale_ == 0) added_ = zero_volumes();
    if (!space.marked) return;
    added_ = held_.emplace(space.call, space.start.shape, space.start.items, space.start.dtype).batch();
    scale_ = 1;
    combine(space.call, *space.marked, {abi::combine_unmark, space.start}, held_->batch());
  }

  ConstBatch advance(std::int64_t done, std::int64_t steps) override {
    const Variant &deep = choose(max_depth_), &single = choose(1);
    const std::int64_t depth = deep.knobs.depth;
    // Summing the source takes almost as many single steps as one pass has.
    const std::int64_t deep_passes = scale_ == 0 || summed_ || steps >= 2 * depth ? steps / depth : 0;
    const std::int64_t passes = deep_passes + steps - deep_passes * depth;
    if (!spare_ && (done > 0 || passes > 1))
      spare_.emplace(space_.call, current_.shape, current_.items, current_.dtype);
    if (deep_passes > 0 && depth > 1 && scale_ != 0 && !summed_) sum_source(single, depth);
    for (std::int64_t pass = 0; pass < passes; ++pass) {
      // The first run ends in the target.
      const bool to_spare = done + pass == 0 ? passes % 2 == 0 : current_.data == space_.target.data;
      const Batch& next = to_spare ? spare_->batch() : space_.target;
      const bool is_deep = pass < deep_passes;
      run_pass(is_deep ? deep : single, current_, is_deep && summed_ ? ConstBatch(summed_->batch()) : added_,
               scale_, next);
      current_ = next;
    }
    if (deep_passes > 0 || variant_ == nullptr) variant_ = deep_passes > 0 ? &deep : &single;
    steps_ = done + steps;
    return current_;
  }

  [[nodiscard]] std::int64_t stride(std::int64_t done, bool watched) const override {
    const Shape all{current_.shape.rows, current_.shape.columns * current_.shape.channels, current_.items};
    const int threads = space_.call.on_gpu() ? 0 : space_.call.threads;
    // A look at the residual costs as much as a dozen steps.
    double steps =
        std::max(0.5 / step_seconds(all, current_.dtype, space_.recurrence.taps(), 1, threads), 128.0);
    if (watched) steps = std::min(steps, static_cast<double>(done) / 8);
    const auto wanted = static_cast<std::int64_t>(std::max(steps, 16.0));
    return wanted - wanted % choose(max_depth_).knobs.depth;
  }

  void describe(Report& report) const override {
    report.method = "step";
    report.variant = variant_ != nullptr ? halokit::describe(*variant_) : "none";
    report.flops += (space_.recurrence.taps() == 27 ? 54 : 11) *
                    static_cast<double>(current_.items * current_.shape.samples()) *
                    static_cast<double>(steps_);
  }

 private:
  using Variant = variants::volume_stencil_variant;

  [[nodiscard]] const Variant& choose(std::int64_t steps) const {
    return space_.call.choose(variants::volume_stencil, current_.dtype,
                              {space_.recurrence.taps(), steps, space_.marked.has_value()});
  }

  [[nodiscard]] ConstBatch zero_volumes() const {
    return {ConstView{zeros_.data(), current_.dtype, current_.shape, {0, 0, 1}, current_.memory},
            current_.items, 0};
  }

  /// It takes turns with an array that does not hold the present iterate.
  void sum_source(const Variant& single, std::int64_t depth) {
    summed_.emplace(space_.call, current_.shape, current_.items, current_.dtype);
    const Batch& idle = current_.data == space_.target.data ? spare_->batch() : space_.target;
    ConstBatch so_far = added_;
    for (std::int64_t left = depth - 1; left > 0; --left) {
      const Batch& next = left % 2 == 1 ? summed_->batch() : idle;
      run_pass(single, so_far, added_, 1, next);
      so_far = next;
    }
  }

  void run_pass(const Variant& variant, const ConstBatch& from, const ConstBatch& added, double scale,
                const Batch& to) const {
    const Call& call = space_.call;
    const ConstBatch marks = space_.marked.value_or(zero_volumes());
    const std::int64_t together = std::clamp<std::int64_t>(call.overrides->max_span / from.shape.samples(), 1,
                                                           max_grid_blocks / max_slabs);
    for (std::int64_t first = 0; first < from.items; first += together) {
      const auto some = [&](const ConstBatch& all) {
        return Buffer::of_volumes(crop_items(all, first, together));
      };
      const auto planes =
          static_cast<int>(tile_planes(call, variant.knobs, crop_items(from, first, together)));
      std::apply(
          [&](auto... weights) {
            launch(call, variant, some(from), some(added), scale, some(marks),
                   static_cast<int>(space_.recurrence.border), weights..., planes, some(to));
          },
          *space_.recurrence.in_volume);
    }
  }

  Workspace space_;
  Scratch zeros_;                     ///< One row.
  std::optional<ScratchBatch> held_;  ///< The source, with the values of the fixed cells in those.
  ConstBatch added_;                  ///< To the result of one step, times `scale_`.
  double scale_;
  std::optional<ScratchBatch> summed_;  ///< The same for a deep pass.
  std::optional<ScratchBatch> spare_;
  ConstBatch current_;
  std::int64_t max_depth_ = 1;
  const Variant* variant_ = nullptr;
  std::int64_t steps_ = 0;
};

}  // namespace

std::unique_ptr<Solver> volume_solver(const Workspace& space, int steps_per_pass) {
  return std::make_unique<VolumeSolver>(space, steps_per_pass);
}

}  // namespace halokit
