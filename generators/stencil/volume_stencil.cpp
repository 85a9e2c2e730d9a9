#include "schedules/stencil/volume_stencil.h"
#include "generators/common/generator.h"
#include "schedules/common/prefetch.h"

namespace halokit::generators {

class VolumeStencil : public KernelGenerator<VolumeStencil> {
 public:
  Input<Buffer<void, 4>> volume{"volume"};
  Input<Buffer<void, 4>> added{"added"};
  Input<double> scale{"scale"};
  Input<Buffer<void, 4>> marks{"marks"};
  Input<int> border{"border"};
  Input<double[27]> weights{"weights"};
  Input<int> tile_depth{"tile_depth"};  ///< The planes of a task or a block.
  Output<Buffer<void, 4>> out{"out"};

  void configure() {
    for (auto* input : {&volume, &added, &marks}) input->set_type(type);
    out.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::VolumeStencilKnobs>(knobs);
    algorithms::VolumeStencil stencil{volume,
                                      added,
                                      Halide::cast(type, scale),
                                      marks,
                                      {volume.width(), volume.height(), volume.dim(2).extent()},
                                      border,
                                      {},
                                      tuning.taps,
                                      tuning.masked};
    for (std::size_t i = 0; i < stencil.weights.size(); ++i)
      stencil.weights.at(i) = Halide::cast(type, weights[i]);
    const Expr planes = clamp(tile_depth, 1, max(stencil.size[2], 1));
    const algorithms::Slabs slabs{planes, stencil.size[2], volume.dim(3).extent()};
    if (on_gpu()) stencil.slabs = slabs;
    auto stages = algorithms::iterate_volume(stencil, tuning.depth);
    if (on_gpu()) {
      if (tuning.tile_height % tuning.rows != 0)
        throw std::invalid_argument("knob tile_height must be a multiple of rows");
      auto tiled =
          algorithms::store_in_tiles(stages.result, stencil.size, tuning.tile_width - 2 * tuning.depth,
                                     tuning.tile_height / tuning.rows, tuning.rows, slabs);
      out = tiled.output;
      schedules::schedule_volume_stencil_cuda(stages, tiled, tuning);
    } else {
      out = stages.result;
    }
    start_at_origin(volume, added, marks);
    for (int axis = 0; axis < 4; ++axis) out.dim(axis).set_bounds(0, volume.dim(axis).extent());
    if (on_gpu()) return;
    schedules::schedule_volume_stencil_cpu(stages, tuning, planes, get_target());
    for (const Halide::Parameter& buffer :
         {Halide::ImageParam(volume).parameter(), Halide::ImageParam(added).parameter(),
          schedules::output_of(get_pipeline())})
      schedules::prefetch_ahead(get_pipeline(), {buffer, 2});
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::VolumeStencil, volume_stencil)
