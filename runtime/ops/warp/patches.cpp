// Affine warps of images under a constant border, by the kernel that copies a patch for each tile.

#include <algorithm>
#include <cmath>
#include <optional>

#include "exec/convert.h"
#include "ops/warp/launch.h"

namespace halokit {
namespace {

/// What one launch may span, since positions have `abi::position_places` of their 64 bits.
constexpr double max_source_side = 1 << 17;
constexpr std::int64_t max_output_side = 1 << 16;

struct WarpJob {
  ConstBatch image;
  Batch out;
  Affine to_source;
  double fill;
};

void transpose_source(WarpJob& job) {
  job.image = transposed(job.image);
  std::swap(job.to_source[0], job.to_source[1]);
}

void flip_source_rows(WarpJob& job) {
  job.image = upside_down(job.image);
  job.to_source[1] = counted_from_end(job.to_source[1], job.image.shape.rows);
}

/// Describes the same source so that its rows run forward in memory.
void orient_source(WarpJob& job) {
  if (std::abs(job.image.strides.column) < std::abs(job.image.strides.row)) transpose_source(job);
  if (job.image.strides.row < 0) flip_source_rows(job);
  transpose_source(job);
}

WarpJob part_of(WarpJob job, std::int64_t left, std::int64_t top, std::int64_t columns, std::int64_t rows) {
  job.out = crop_columns(crop_rows(job.out, top, std::min(rows, job.out.shape.rows - top)), left,
                         std::min(columns, job.out.shape.columns - left));
  job.to_source = from_corner(job.to_source, left, top);
  return job;
}

void launch_job(const Call& call, const WarpVariant& variant, const WarpJob& job) {
  launch_warp(call, variant, job.image, {&job.to_source, 1}, job.fill, job.out);
}

/// CPU kernels read and write whole vectors, so interleaved channels are taken apart, in blocks that stay in
/// the cache.
void warp_through_blocks(const Call& call, const WarpVariant& variant, const WarpJob& job) {
  constexpr std::int64_t side = 256;
  const std::int64_t across = ceil_div(job.out.shape.columns, side);
  const std::int64_t blocks = across * ceil_div(job.out.shape.rows, side);
  const Call task = call.serial();
  const Needs planar{.layout = Layout::planar_rows};
  call.parallel_for(blocks * job.out.items, call.threads, [&](std::int64_t index) {
    WarpJob block = part_of(job, index % across * side, index % blocks / across * side, side, side);
    block.image = crop_items(block.image, index / blocks, 1);
    block.out = crop_items(block.out, index / blocks, 1);
    std::optional<Staged> source;
    if (variant.knobs.patch_side > 0 && block.image.strides.column != 1) {
      crop_source(block.image, block.to_source, block.out.shape, variant.knobs.copy_columns);
      if (source.emplace(task, block.image, planar).is_copy())
        change_layout(task, block.image, source->view());
      block.image = source->view();
    }
    const View destination = block.out;
    const Staged apart(task, destination, {.layout = planar.layout, .own_copy = true});
    block.out = apart.view();
    launch_job(task, variant, block);
    change_layout(task, block.out, destination);
  });
}

void warp_in_chunks(const Call& call, const WarpVariant& variant, WarpJob job) {
  const double source_side = crop_source(job.image, job.to_source, job.out.shape);
  const Shape shape = job.out.shape;
  const std::int64_t max_span = call.overrides->max_span;
  if (source_side <= max_source_side && std::max(shape.rows, shape.columns) <= max_output_side &&
      is_indexable(job.out, max_span)) {
    if (is_indexable(job.image, max_span)) {
      const bool writable = call.on_gpu() || job.out.strides.column == 1 || variant.knobs.channels > 1;
      return writable ? launch_job(call, variant, job) : warp_through_blocks(call, variant, job);
    }
    if (job.image.shape.samples() <= max_span / 2) {
      const StagedInput copy(call, job.image, {.layout = Layout::adjacent, .own_copy = true});
      job.image = copy.view();
      return warp_in_chunks(call, variant, job);
    }
  }

  const auto length = [&](int axis, std::int64_t extent) {
    return std::max({std::abs(job.to_source[0][axis]), std::abs(job.to_source[1][axis]), 1.0}) *
           static_cast<double>(extent - 1);
  };
  const bool wide = length(0, shape.columns) > length(1, shape.rows);
  const std::int64_t columns = ceil_div(shape.columns, wide ? 2 : 1);
  const std::int64_t rows = ceil_div(shape.rows, wide ? 1 : 2);
  warp_in_chunks(call, variant, part_of(job, 0, 0, columns, rows));
  warp_in_chunks(call, variant, part_of(job, wide ? columns : 0, wide ? 0 : rows, columns, rows));
}

void warp_channels(const Call& call, const WarpVariant& variant, WarpJob job) {
  if (variant.knobs.channels > 1) return warp_in_chunks(call, variant, job);
  orient_source(job);

  // Groups of channels bound a CPU's blocks. Chunks can shrink to one pixel, and kernels must still be able
  // to index its group.
  constexpr std::int64_t full_group = 4;
  const std::int64_t channels = job.image.shape.channels;
  const std::int64_t stride =
      std::max({std::abs(job.image.strides.channel), std::abs(job.out.strides.channel), std::int64_t{64}});
  const std::int64_t together = stride <= call.overrides->max_span / 4 / full_group ? full_group : 1;
  for (std::int64_t first = 0; first < channels; first += together) {
    WarpJob group = job;
    group.image = channel_of(job.image, first);
    group.out = channel_of(job.out, first);
    group.image.shape.channels = group.out.shape.channels = std::min(together, channels - first);
    warp_in_chunks(call, variant, group);
  }
}

WarpVariant variant_for(const Call& call, const Affine& to_source, const WarpOptions& options,
                        const Job& like) {
  const int taps = taps_of(options.interpolation);
  const DType dtype = warp_type(like);
  const Specialized* const specialized = call.find_specialized([&] {
    return ProblemKey{fmt::format("rotate {} {} to {}, {} taps", describe(like.in.shape), name_of(dtype),
                                  describe(like.out.shape), taps)};
  });
  return call.choose(variants::warp, dtype, warp_facts(taps, to_source, like), specialized);
}

bool is_free_choice(const Call& call, const WarpVariant& variant) {
  return variant.specialized == nullptr && call.overrides->variant.empty();
}

class WarpKernel final : public Kernel {
 public:
  WarpKernel(const Call& call, const WarpVariant& variant, const Affine& to_source,
             const WarpOptions& options, Shape out)
      : Kernel(warp_traits(call, variant, out)),
        variant_(variant),
        to_source_(to_source),
        interpolation_(options.interpolation),
        fill_(options.fill),
        may_reorient_(is_free_choice(call, variant)) {}

  void run(const Call& call, const Job& job) const override {
    if (may_reorient_ && reorient(call, job.in, to_source_, job.out)) return;
    warp_channels(call, variant_, {job.in, job.out, to_source_, fill_});
  }

  [[nodiscard]] Work describe(Shape out) const override { return warp_work(variant_, interpolation_, out); }

 private:
  WarpVariant variant_;
  Affine to_source_;
  Interpolation interpolation_;
  double fill_;
  bool may_reorient_;
};

}  // namespace

std::unique_ptr<Kernel> patches_kernel(const Call& call, const Affine& to_source, const WarpOptions& options,
                                       const Job& like) {
  const WarpVariant variant = variant_for(call, to_source, options, like);
  // A map that shrinks the picture fits no patch. The kernel then gathers, which the sampler does faster.
  if (variant.knobs.patch_side == 0 && call.target != Target::baseline && is_free_choice(call, variant) &&
      can_sample(like))
    return sampler_kernel(call, {.matrices = {matrix_of(to_source)}}, options, like);
  return std::make_unique<WarpKernel>(call, variant, to_source, options, like.out.shape);
}

}  // namespace halokit
