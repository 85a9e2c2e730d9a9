#include "schedules/stencil/residual.h"
#include "generators/stencil/stencil_generator.h"
#include "schedules/common/prefetch.h"

namespace halokit::generators {

class Residual : public StencilGenerator<Residual> {
 public:
  Output<Buffer<double, 4>> out{"out"};

  void configure() { set_types(); }

  void generate() {
    const auto tuning = parse_knobs<schedules::ResidualKnobs>(knobs);
    auto stages =
        algorithms::sum_squares(stencil(9), tuning.tile_width, max(tile_rows / tuning.rows, 1) * tuning.rows);
    out = stages.output;
    start_at_origin(out);
    out.dim(0).set_extent(3);
    if (on_gpu()) {
      schedules::schedule_residual_cuda(stages, tuning);
    } else {
      schedules::schedule_residual_cpu(stages, tuning, get_target());
      for (const Halide::ImageParam& input : std::array<Halide::ImageParam, 2>{image, source})
        schedules::prefetch_ahead(get_pipeline(), {input.parameter(), tuning.rows});
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Residual, residual)
