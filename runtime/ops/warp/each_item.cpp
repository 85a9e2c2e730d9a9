#include <cmath>

#include "core/dtypes.h"
#include "exec/executor.h"
#include "ops/warp/geometry.h"
#include "ops/warp/launch.h"

namespace halokit {
namespace {

/// Within this, the positions of a rotation fit a launch's fixed point.
constexpr std::int64_t max_coordinate_in_table = 1 << 16;

/// A CPU takes the items one by one. A GPU takes them in one launch, with a table of their maps.
class EachItemWarp final : public Kernel {
 public:
  EachItemWarp(const Call& call, std::vector<Affine> maps, const WarpOptions& options, const Job& like)
      : Kernel({.max_items = max_extent, .reusable = true}), maps_(std::move(maps)), options_(options) {
    const int taps = taps_of(options.interpolation);
    const auto worst_case = [&](const schedules::WarpKnobs& knobs) {
      const auto facts = [&](const Affine& map) { return warp_facts(taps, map, like.in, like.out); };
      const auto refused =
          std::ranges::find_if(maps_, [&](const Affine& map) { return !knobs.can_take(facts(map)); });
      return facts(refused != maps_.end() ? *refused : maps_.front());
    };
    variant_ = call.choose(variants::warp, warp_type(like, options.has_alpha), worst_case);
    const Shape in = like.in.shape, out = like.out.shape;
    const auto is_near = [](const Affine& map) {
      return std::max(std::abs(map[0][2]), std::abs(map[1][2])) <= 4.0 * max_coordinate_in_table;
    };
    by_table_ = call.on_gpu() && variant_.knobs.patch_side > 0 && !options.has_alpha &&
                std::ranges::all_of(maps_, is_near) &&
                std::max({in.rows, in.columns, out.rows, out.columns}) <= max_coordinate_in_table;
    const Traits of_variant = warp_traits(call, variant_, out);
    if (by_table_) traits_ = of_variant;
    traits_.sample_seconds = of_variant.sample_seconds;
  }

  void run(const Call& call, const Job& job) const override {
    const auto maps = std::span(maps_).subspan(job.first_item, job.out.items);
    const auto run_alone = [&](const Call& task, std::int64_t item) {
      const Job alone{crop_items(job.in, item, 1), crop_items(job.out, item, 1)};
      execute(task, *warp_kernel(task, maps[item], options_, alone), alone);
    };
    const std::int64_t max_span = call.overrides->max_span;
    if (!by_table_ || !is_indexable(job.in, max_span) || !is_indexable(job.out, max_span))
      return for_each_task(call, job.out.items, bytes_of(crop_items(job.out, 0, 1)), run_alone);

    launch_warp(call, variant_, job.in, maps, options_.fill, job.out);
    // Weights of 0 and 1 copy integers, but would let a NaN beside a pixel into it.
    if (!is_float(job.in.dtype) || options_.interpolation == Interpolation::nearest) return;
    for (std::int64_t item = 0; item < job.out.items; ++item) {
      if (is_integral(maps[item])) run_alone(call, item);
    }
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return warp_work(variant_, options_.interpolation, out);
  }

 private:
  std::vector<Affine> maps_;
  WarpOptions options_;
  WarpVariant variant_;
  bool by_table_;
};

}  // namespace

std::unique_ptr<Kernel> each_item_kernel(const Call& call, std::vector<Affine> maps,
                                         const WarpOptions& options, const Job& like) {
  return std::make_unique<EachItemWarp>(call, std::move(maps), options, like);
}

}  // namespace halokit
