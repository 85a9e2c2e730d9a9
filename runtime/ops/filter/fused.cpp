#include "exec/executor.h"
#include "ops/filter/choice.h"
#include "ops/filter/fused_tiles.h"
#include "repair_variants.h"

namespace halokit {
namespace {

/// Queues direct sums for the transforms whose probe turns out not to be finite.
void repair_image_on_gpu(const Call& call, const FusedTiles& tiles, const Job& chunk,
                         const ConstBatch& probes) {
  // The repair overwrites the probes.
  const StagedInput kept(call, probes, {.layout = Layout::adjacent, .own_copy = true});
  const auto& variant = call.choose(variants::repair, chunk.out.dtype);
  // More blocks finish a failed tile sooner, but each takes a moment even if it has nothing to do.
  constexpr std::int64_t cheap_blocks = 1024;
  const std::int64_t runs =
      probes.items * probes.shape.rows * ceil_div(probes.shape.columns, variant.knobs.tiles);
  const std::int64_t across = std::min(ceil_div(cheap_blocks, runs), ceil_div(tiles.outputs().columns, 32));
  const std::int64_t down =
      std::min(ceil_div(cheap_blocks, runs * across),
               ceil_div(tiles.outputs().rows, std::int64_t{variant.knobs.warps} * variant.knobs.strip));
  const auto whole = [](std::int64_t count) { return static_cast<int>(count); };
  launch_on_batch(call, variant, chunk.in, static_cast<int>(chunk.border), chunk.fill, whole(chunk.left),
                  whole(chunk.top), Buffer(tiles.taps()), Buffer::of(kept.view()),
                  whole(tiles.outputs().columns), whole(tiles.outputs().rows), whole(across), whole(down),
                  whole(chunk.out.shape.columns), whole(chunk.out.shape.rows), Buffer::of(chunk.out));
}

/// Unless it judges its tiles, it leaves an image with samples that are not finite, or huge, to the next best
/// method.
class FusedFilter final : public Filter {
 public:
  FusedFilter(const Call& call, const Taps& kernel, const FusedTiling& tiling, RangeCare care)
      : Filter(call, kernel.shape(), kernel.dtype()),
        kernel_(kernel),
        care_(care),
        tiles_(call, tiling, kernel.view(), care == RangeCare::keep_accuracy) {
    traits_.unit.rows = tiling.step.rows;
    // A CPU takes the channels of a chunk apart with vector shuffles, and would gather them sample by sample.
    if (!call.on_gpu()) traits_.in.layout = traits_.out.layout = Layout::planar_rows;
  }

  void run(const Call& call, const Job& job) const override {
    const auto repair = [&](const Job& chunk, const ConstBatch& probes) {
      if (call.on_gpu()) {
        repair_image_on_gpu(call, tiles_, chunk, probes);
      } else {
        redo_regions(
            call, probes, tiles_.outputs(), chunk.out.shape,
            [&](const Call& worker, const Region& region) { refilter(worker, kernel_, chunk, region); });
      }
      return true;
    };
    if (care_ == RangeCare::none           ? tiles_.run(call, job, {})
        : tiles_.judges() || call.captured ? tiles_.run(call, job, std::cref(repair))
                                           : tiles_.run(call, job))
      return;
    const bool forced = care_ == RangeCare::refuse_overflow;
    FilterProblem problem{job,   taps(), dtype(), forced ? ConvolveMethod::fft : ConvolveMethod::automatic,
                          false, false};
    problem.may_fuse = false;
    const Choice next = choose_method(call, problem);
    const auto filter = next.method == ConvolveMethod::fft
                            ? fft_filter(call, kernel_, next.tiling, care_)
                            : direct_filter(call, kernel_.view(), job.in.shape);
    execute(call, *filter, job);
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return {"fft", halokit::describe(*tiles_.tiling().variant), tiles_.tiling().flops(out)};
  }

 private:
  const Taps& kernel_;
  RangeCare care_;
  FusedTiles tiles_;
};

}  // namespace

std::unique_ptr<Filter> fused_filter(const Call& call, const Taps& taps, const FusedTiling& tiling,
                                     RangeCare care) {
  return std::make_unique<FusedFilter>(call, taps, tiling, care);
}

}  // namespace halokit
