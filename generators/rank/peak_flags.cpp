#include "generators/common/generator.h"
#include "generators/rank/peaks.h"
#include "schedules/common/pointwise.h"
#include "schedules/rank/knobs.h"

namespace halokit::generators {

class PeakFlags : public KernelGenerator<PeakFlags> {
 public:
  Input<Buffer<void, 2>> image{"image"};
  Input<Buffer<void, 2>> maxima{"maxima"};
  Input<double> least{"least"};
  Output<Buffer<std::uint16_t, 2>> out{"out"};

  void configure() {
    image.set_type(type);
    maxima.set_type(type);
  }

  void generate() {
    Func flags = algorithms::flag_maxima(image, maxima, image.height(), Halide::cast(type, least));
    out = flags;
    start_at_origin(image, maxima, out);
    schedules::tile_pointwise(flags, parse_knobs<schedules::PeakFlagsKnobs>(knobs), get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::PeakFlags, peak_flags)
