#include "generators/common/generator.h"
#include "schedules/piv/frames.h"

namespace halokit::generators {

class AdjustFrames : public KernelGenerator<AdjustFrames> {
 public:
  Input<int> adjustment{"adjustment"};
  Input<Buffer<float, 3>> a{"a"};
  Input<Buffer<float, 3>> b{"b"};
  Input<Buffer<float, 2>> moments{"moments"};  ///< (power, plane)
  Input<float> factor{"factor"};
  Output<Buffer<float, 3>> out{"out"};  ///< May be `a`.

  void generate() {
    Func adjusted = algorithms::adjust_frames(adjustment, a, b, moments, factor);
    out = adjusted;
    start_at_origin(a, b, moments, out);
    schedules::schedule_adjust_frames(adjusted, adjustment, parse_knobs<schedules::AdjustFramesKnobs>(knobs),
                                      get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::AdjustFrames, adjust_frames)
