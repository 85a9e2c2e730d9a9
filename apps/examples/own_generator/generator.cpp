#include "generators/filter/definition.h"
#include "schedules/pipeline/chain.h"

namespace {

using halokit::definitions::ConstantKernel;
using halokit::definitions::correlate_constant;

/// The steepness of an image that has been smoothed, as one kernel for a CPU or for CUDA.
class SmoothedSlope : public Halide::Generator<SmoothedSlope> {
 public:
  Input<Buffer<std::uint8_t, 4>> image{"image"};  ///< (channel, x, y, item), with one channel.
  Output<Buffer<float, 4>> slope{"slope"};

  void generate() {
    halokit::schedules::PipelineKnobs knobs{halokit::schedules::KnobSet()};
    knobs.tile_width = get_target().has_gpu_feature() ? 64 : 256;
    knobs.tile_height = 32;
    knobs.threads = 256;
    halokit::algorithms::Chain chain(image.dim(1).extent(), image.dim(2).extent(),
                                     chain_tiling(knobs, get_target()));
    const std::vector<Var> here = chain.here();

    // Each stage has a border of its own, and a halo for all that the later ones reach.
    const Func pixels = chain.hold({{cast<float>(chain.read(image)), halokit::abi::border_reflect}}, 2, 2)[0];
    const Func sums = correlate_constant(pixels, ConstantKernel{{{1, 2, 1}, {2, 4, 2}, {1, 2, 1}}, 1, 1});
    const Func smooth = chain.hold({{sums(here) / 16, halokit::abi::border_nearest}}, 1, 1)[0];
    const Func across = correlate_constant(smooth, ConstantKernel{{{-0.5, 0, 0.5}}, 1, 0});
    const Func down = correlate_constant(smooth, ConstantKernel{{{-0.5}, {0}, {0.5}}, 0, 1});
    chain.write({{hypot(across(here), down(here))}});

    slope = chain.output;
    schedule_chain(chain, knobs, get_target());
    image.dim(0).set_bounds(0, 1).dim(1).set_min(0).set_stride(1).dim(2).set_min(0);
    slope.dim(0).set_bounds(0, 1).dim(1).set_min(0).set_stride(1).dim(2).set_min(0);
  }
};

}  // namespace

HALIDE_REGISTER_GENERATOR(SmoothedSlope, smoothed_slope)
