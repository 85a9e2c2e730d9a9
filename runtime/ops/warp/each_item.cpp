#include <cmath>

#include "core/dtypes.h"
#include "exec/executor.h"
#include "ops/warp/launch.h"

namespace halokit {
namespace {

/// Within this, the positions of a map that patches can take fit a launch's fixed point.
constexpr std::int64_t max_coordinate_in_table = 1 << 16;

/// CUDA's patches, with a table of the items' maps.
class PatchesByTable final : public Kernel {
 public:
  PatchesByTable(const Call& call, const WarpVariant& variant, std::vector<Affine> maps,
                 const WarpOptions& options, Shape out)
      : Kernel(warp_traits(call, variant, out)),
        variant_(variant),
        maps_(std::move(maps)),
        options_(options) {}

  /// Null if patches cannot take all the items.
  static std::unique_ptr<Kernel> make(const Call& call, const Transforms& transforms,
                                      const WarpOptions& options, const Job& like) {
    if (!suits_patches(transforms, options)) return nullptr;
    std::vector<Affine> maps;
    for (const std::int64_t owner : transforms.owners) maps.push_back(affine_of(transforms.matrices[owner]));
    const int taps = taps_of(options.interpolation);
    const auto worst_case = [&](const schedules::WarpKnobs& knobs) {
      const auto facts = [&](const Affine& map) { return warp_facts(taps, map, like); };
      const auto refused =
          std::ranges::find_if(maps, [&](const Affine& map) { return !knobs.can_take(facts(map)); });
      return facts(refused != maps.end() ? *refused : maps.front());
    };
    const WarpVariant& variant = call.choose(variants::warp, warp_type(like), worst_case);
    const Shape in = like.in.shape, out = like.out.shape;
    const auto is_near = [](const Affine& map) {
      return std::max(std::abs(map[0][2]), std::abs(map[1][2])) <= 4.0 * max_coordinate_in_table;
    };
    const auto can_index = [&](const ConstBatch& batch) {
      return is_indexable(crop_items(batch, 0, 1), call.overrides->max_span);
    };
    if (variant.knobs.patch_side == 0 || !std::ranges::all_of(maps, is_near) || !can_index(like.in) ||
        !can_index(like.out) ||
        std::max({in.rows, in.columns, out.rows, out.columns}) > max_coordinate_in_table)
      return nullptr;
    return std::make_unique<PatchesByTable>(call, variant, std::move(maps), options, out);
  }

  void run(const Call& call, const Job& job) const override {
    launch_warp(call, variant_, job.in, std::span(maps_).subspan(job.first_item, job.out.items),
                options_.fill, job.out);
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return warp_work(variant_, options_.interpolation, out);
  }

 private:
  WarpVariant variant_;
  std::vector<Affine> maps_;
  WarpOptions options_;
};

/// A CPU takes the items one by one, each by its fastest kernel. A GPU takes them in one launch.
class EachItemWarp final : public Kernel {
 public:
  EachItemWarp(const Call& call, Transforms transforms, const WarpOptions& options, const Job& like)
      : Kernel({.max_items = max_extent, .reusable = true}),
        transforms_(std::move(transforms)),
        options_(options) {
    if (call.on_gpu() && !options.has_alpha) {
      const WarpOptions settled = with_settled_fills(options, like);
      together_ = PatchesByTable::make(call, transforms_, settled, like);
      if (!together_ && can_sample(like)) together_ = sampler_kernel(call, transforms_, settled, like);
    }
    const auto first = together_ ? nullptr : warp_kernel(call, transforms_.only(0), options, like);
    traits_.sample_seconds = (together_ ? together_ : first)->traits().sample_seconds;
    work_ = (together_ ? together_ : first)->describe(like.out.shape);
  }

  void run(const Call& call, const Job& job) const override {
    const auto run_alone = [&](const Call& task, std::int64_t item) {
      const Job alone{crop_items(job.in, item, 1), crop_items(job.out, item, 1)};
      execute(task, *warp_kernel(task, transforms_.only(job.first_item + item), options_, alone), alone);
    };
    if (!together_) return for_each_task(call, job.out.items, bytes_of(crop_items(job.out, 0, 1)), run_alone);

    execute(call, *together_, job);
    // Weights of 0 and 1 copy integers, but would let a NaN beside a pixel into it.
    if (!is_float(warp_type(job)) || options_.interpolation == Interpolation::nearest) return;
    for (std::int64_t item = 0; item < job.out.items; ++item) {
      if (transforms_.only(job.first_item + item).are_integral()) run_alone(call, item);
    }
  }

  [[nodiscard]] Work describe(Shape /*out*/) const override { return work_; }

 private:
  Transforms transforms_;
  WarpOptions options_;
  std::unique_ptr<Kernel> together_;
  Work work_{};
};

}  // namespace

std::unique_ptr<Kernel> each_item_kernel(const Call& call, Transforms transforms, const WarpOptions& options,
                                         const Job& like) {
  return std::make_unique<EachItemWarp>(call, std::move(transforms), options, like);
}

}  // namespace halokit
