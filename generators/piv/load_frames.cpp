#include "generators/common/source_generator.h"
#include "schedules/piv/frames.h"

namespace halokit::generators {

class LoadFrames : public SourceGenerator<LoadFrames, 3> {
 public:
  Input<Buffer<double, 2>> offsets{"offsets"};
  Output<Buffer<float, 3>> out{"out"};

  void generate() {
    const algorithms::Source frames = source(true);
    auto stages = algorithms::load_frames(frames, offsets);
    out = stages.output;
    start_at_origin(offsets, out);
    schedules::schedule_load_frames(stages, frames, parse_knobs<schedules::LoadFramesKnobs>(knobs),
                                    get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::LoadFrames, load_frames)
