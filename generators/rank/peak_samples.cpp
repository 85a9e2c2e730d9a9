#include "generators/common/generator.h"
#include "generators/rank/peaks.h"
#include "schedules/common/pointwise.h"
#include "schedules/rank/knobs.h"

namespace halokit::generators {

class PeakSamples : public KernelGenerator<PeakSamples> {
 public:
  Input<Buffer<void, 1>> samples{"samples"};
  Input<Buffer<int, 1>> places{"places"};
  Input<int> row_stride{"row_stride"}, plane_stride{"plane_stride"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    samples.set_type(type);
    out.set_type(type);
  }

  void generate() {
    Func around = algorithms::samples_around(samples, samples.width(), places, row_stride, plane_stride);
    out = around;
    start_at_origin(samples, places, out);
    schedules::tile_pointwise(around, parse_knobs<schedules::PeakSamplesKnobs>(knobs), get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::PeakSamples, peak_samples)
