#include "schedules/warp/halve.h"
#include "generators/common/generator.h"

namespace halokit::generators {

class Halve : public KernelGenerator<Halve> {
 public:
  Input<Buffer<void, 3>> image{"image"};
  Output<Buffer<void, 4>> out{"out"};

  void configure() {
    image.set_type(type);
    out.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::HalveKnobs>(knobs);
    const Expr width = image.width() / (2 * tuning.channels), height = image.height() / 2;
    auto stages = algorithms::halve(image, tuning.channels, width, height, tuning.block);
    out = stages.output;
    start_at_origin(image, out);
    out.dim(0)
        .set_extent(tuning.channels)
        .dim(1)
        .set_extent(width)
        .set_stride(tuning.channels)
        .dim(2)
        .set_extent(height);
    schedules::schedule_halve_cpu(stages, tuning, get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Halve, halve)
