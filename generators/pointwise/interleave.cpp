#include "schedules/pointwise/interleave.h"
#include "generators/common/generator.h"

namespace halokit::generators {

/// Copies an image from one layout to another, fastest between interleaved channels and channels apart.
class Interleave : public KernelGenerator<Interleave> {
 public:
  Input<Buffer<void, 3>> image{"image"};  ///< (x, y, channel)
  Output<Buffer<void, 3>> out{"out"};

  void configure() {
    image.set_type(type);
    out.set_type(type);
  }

  void generate() {
    const Var x("x"), y("y"), channel("channel");
    Func copied("interleaved");
    copied(x, y, channel) = image(x, y, channel);
    out = copied;
    start_at_origin(image, out);
    allow_any_stride(image);
    allow_any_stride(out);
    schedules::schedule_interleave_cpu(copied, image, parse_knobs<schedules::InterleaveKnobs>(knobs));
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Interleave, interleave)
