#include "generators/stencil/stencil_generator.h"
#include "schedules/common/prefetch.h"
#include "schedules/stencil/stencil_cpu.h"
#include "schedules/stencil/stencil_cuda.h"

namespace halokit::generators {

class Stencil : public StencilGenerator<Stencil> {
 public:
  Output<Buffer<void, 3>> out{"out"};

  void configure() {
    set_types();
    out.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::StencilKnobs>(knobs);
    auto stages = algorithms::iterate_stencil(stencil(tuning.taps, tuning.holds), tuning.depth,
                                              {tuning.group, tuning.tile_height, tuning.rows, tuning.depth});
    out = stages.output;
    size_like_image(out);
    if (on_gpu()) {
      schedules::schedule_stencil_cuda(stages, tuning);
    } else {
      schedules::schedule_stencil_cpu(stages, tuning, tile_rows, get_target());
      for (const Halide::ImageParam& input : std::array<Halide::ImageParam, 2>{image, source})
        schedules::prefetch_ahead(get_pipeline(), {input.parameter(), tuning.strip});
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Stencil, stencil)
