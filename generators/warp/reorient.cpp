#include "schedules/warp/reorient.h"
#include "generators/warp/image_generator.h"

namespace halokit::generators {

/// What a quarter turn or a half turn needs besides a change of strides. Channels are adjacent.
class Reorient : public ImageGenerator<Reorient, 4> {
 public:
  void generate() {
    const auto tuning = parse_knobs<schedules::ReorientKnobs>(knobs);
    Func output;
    if (tuning.transposes) {
      auto stages = algorithms::transpose(image, image.height(), image.width(), image.dim(3).extent(),
                                          {tuning.lanes, tuning.channels, tuning.tile_width / tuning.lanes,
                                           tuning.tile_height / tuning.lanes});
      schedules::schedule_transpose_cpu(stages, tuning);
      output = stages.output;
    } else {
      output = algorithms::reverse_rows(image, image.width());
      schedules::schedule_reverse_cpu(output, image, tuning);
    }
    set_output(output, false);
    for (Halide::OutputImageParam buffer :
         {Halide::OutputImageParam(ImageParam(image)), output.output_buffer()}) {
      buffer.dim(0).set_stride(tuning.channels);
      buffer.dim(2).set_stride(1).set_bounds(0, tuning.channels);
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Reorient, reorient)
