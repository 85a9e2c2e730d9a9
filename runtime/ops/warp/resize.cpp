#include <cmath>

#include "exec/chunks.h"
#include "exec/constants.h"
#include "exec/executor.h"
#include "ops/warp/methods.h"
#include "ops/warp/windows.h"
#include "resize_variants.h"

namespace halokit {
namespace {

/// Past this many taps in a window, a GPU that has no patch takes its axes one after the other.
constexpr std::int64_t max_gpu_window = 64;
/// A CPU task resizes about so many rows of the source.
constexpr double source_rows_of_task = 128;

/// Both axes of an image in one launch.
class ResizePass final : public Kernel {
 public:
  ResizePass(const Call& call, const Resampling& how, const Job& like)
      : Kernel({.max_items = call.on_gpu() ? max_grid_blocks : max_extent, .reusable = true}),
        interpolation_(how.interpolation),
        variant_(variant_for(call, how, like)),
        across_(AxisWindows::of(variant_.knobs.across
                                    ? ResizedAxis{like.in.shape.columns, like.out.shape.columns,
                                                  like.in.shape.channels, how, call.queue.gpu}
                                    : ResizedAxis{1, 1, 1, how, call.queue.gpu})),
        down_(AxisWindows::of({like.in.shape.rows, like.out.shape.rows, 1, how, call.queue.gpu})) {
    const auto is_too_wide = [](const ConstBatch& batch) {
      return !is_indexable(crop_items(batch, 0, 1), max_indexed_samples);
    };
    traits_.in = {{}, Layout::adjacent, is_too_wide(like.in)};
    traits_.out = {variant_.dtype, Layout::adjacent, is_too_wide(like.out)};
    traits_.sample_seconds = (0.2 + 0.04 * taps_per_sample()) * nanosecond;
    if (call.on_gpu() && like.out.shape.rows > max_grid_blocks * variant_.knobs.tile_height)
      fail("on a GPU the output has at most {} rows, not {}", max_grid_blocks * variant_.knobs.tile_height,
           like.out.shape.rows);
  }

  void run(const Call& call, const Job& job) const override {
    const Constants first_x = across_->first(call), first_y = down_->first(call);
    const Constants weights_x = across_->weights(call), weights_y = down_->weights(call);
    launch_on_batch(call, variant_, job.in, static_cast<int>(job.in.shape.channels),
                    Buffer::of_indices(first_x.view()), Buffer::of_indices(first_y.view()),
                    Buffer(weights_x.view()), Buffer(weights_y.view()), across_->scale, down_->scale,
                    across_->least, down_->least, across_->most, down_->most,
                    call.on_gpu() ? patch_width() : task_height(), Buffer::of(job.out));
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return {name_of(interpolation_), halokit::describe(variant_),
            2 * taps_per_sample() * static_cast<double>(out.samples())};
  }

  [[nodiscard]] std::int64_t window() const {
    return across_->taps > 1 && down_->taps > 1 && variant_.knobs.patch == 0 ? across_->taps * down_->taps
                                                                             : 1;
  }

 private:
  static const variants::resize_variant& variant_for(const Call& call, const Resampling& how,
                                                     const Job& like) {
    const double scale = scale_of(like.in.shape.columns, like.out.shape.columns);
    // At the ends of a row, windows are moved inward.
    const std::int64_t pixels = std::llround(4 * how.reach(scale) + 2 * scale) + 6,
                       channels = like.in.shape.channels;
    const schedules::ResizeKnobs::Facts facts{scale != 1,        like.in.shape.columns * channels,
                                              pixels * channels, like.out.shape.rows,
                                              scale < 1,         like.out.shape.rows < like.in.shape.rows};
    // Such a variant tests for no NaN, and reads only bytes or its own type.
    const bool stores_integers =
        !is_float(like.out.dtype) && (like.in.dtype == like.out.dtype || like.in.dtype == DType::uint8);
    const auto* const variant =
        stores_integers ? call.find(variants::resize, like.out.dtype, facts) : nullptr;
    return variant != nullptr ? *variant : call.choose(variants::resize, how.sums, facts);
  }

  [[nodiscard]] int task_height() const {
    const double rows = std::max(source_rows_of_task, 4 * static_cast<double>(down_->taps)) / down_->scale;
    return static_cast<int>(std::clamp(rows, 1.0, 512.0));
  }

  /// The samples of an output row whose windows one patch holds, in whole warps if they are enough.
  [[nodiscard]] int patch_width() const {
    const int spare = variant_.knobs.patch - (across_->most - across_->least + 2);
    const auto most = static_cast<int>(spare / std::max(across_->scale, 0.25));
    return most < 32 ? most : most / 32 * 32;
  }

  [[nodiscard]] double taps_per_sample() const {
    return static_cast<double>(across_->taps) * down_->scale + static_cast<double>(down_->taps);
  }

  Interpolation interpolation_;
  const variants::resize_variant& variant_;
  std::shared_ptr<const AxisWindows> across_, down_;
};

/// First along the rows' own axis, which for volumes is z, and then along the rest.
class ResizeInTwo final : public Kernel {
 public:
  ResizeInTwo(const Call& call, int rank, const Resampling& how, const Job& like)
      : Kernel({.in = {{}, Layout::adjacent}, .max_items = rank == 3 ? 1 : max_extent, .reusable = true}),
        rank_(rank),
        sums_(how.sums) {
    check_sample_count(between(like), "array between the passes");
    const auto [first, second] = jobs({laid_out(nullptr, like.in.memory, like.in, traits_.in), like.out},
                                      dense_view(nullptr, between(like), sums_, like.in.memory));
    first_ = std::make_unique<ResizePass>(call, how, first);
    second_ = resize_kernel(call, 2, how.interpolation, how.antialias, second);
    traits_.sample_seconds = first_->traits().sample_seconds + second_->traits().sample_seconds;
  }

  void run(const Call& call, const Job& job) const override {
    const ScratchBatch floats(call, between(job), job.in.items, sums_);
    const auto [first, second] = jobs(job, floats.batch());
    execute(call, *first_, first);
    execute(call, *second_, second);
  }

  [[nodiscard]] Work describe(Shape out) const override { return second_->describe(out); }

 private:
  static Shape between(const Job& job) {
    return {job.out.shape.rows, job.in.shape.columns, job.in.shape.channels};
  }

  [[nodiscard]] std::pair<Job, Job> jobs(const Job& job, const Batch& floats) const {
    return {{as_one_channel(job.in), as_one_channel(floats)},
            rank_ == 3 ? Job{planes_of(floats), planes_of(job.out)} : Job{floats, job.out}};
  }

  int rank_;
  DType sums_;
  std::unique_ptr<Kernel> first_, second_;
};

/// Output x copies the pixel that holds (x + 0.5) * scale, as an edge coordinate.
std::unique_ptr<Kernel> nearest_resize_kernel(const Call& call, int rank, const Job& like) {
  // A place on the edge between two pixels belongs to the later, however the scale was rounded.
  constexpr double past_edge = 1e-9;
  Transforms transforms{Transforms::affine, rank, {Matrix{}}};
  const Voxels in = transforms.size_of(like.in.shape), out = transforms.size_of(like.out.shape);
  for (const int axis : {0, 1, 2}) {
    auto& row = transforms.matrices.front().at(axis);
    row.at(axis) = static_cast<double>(in[axis]) / static_cast<double>(out[axis]);
    row[3] = row.at(axis) / 2 - 0.5 + past_edge;
  }
  return sampler_kernel(call, transforms,
                        {.interpolation = Interpolation::nearest, .border = Border::nearest}, like);
}

}  // namespace

std::unique_ptr<Kernel> resize_kernel(const Call& call, int rank, Interpolation interpolation, bool antialias,
                                      const Job& like) {
  check_sample_count(like.in.shape, "image");
  check_sample_count(like.out.shape, "output");
  if (interpolation == Interpolation::nearest) return nearest_resize_kernel(call, rank, like);
  const Resampling how{interpolation, antialias, sum_type(like.in.dtype, like.out.dtype)};
  if (rank == 2) {
    if (interpolation == Interpolation::linear && antialias) {
      if (std::unique_ptr<Kernel> halving = halve_kernel(call, like)) return halving;
    }
    auto pass = std::make_unique<ResizePass>(call, how, like);
    if (!call.on_gpu() || pass->window() <= max_gpu_window) return pass;
  }
  return std::make_unique<ResizeInTwo>(call, rank, how, like);
}

}  // namespace halokit
