#include "schedules/piv/displacement.h"
#include "generators/common/generator.h"

namespace halokit::generators {

class Displacement : public KernelGenerator<Displacement> {
 public:
  Input<Buffer<float, 3>> planes{"planes"};  ///< Its sides are multiples of `abi::piv_unit`.
  Input<float[2]> slopes{"slopes"};  ///< Of an `algorithms::Overlap` for x and for y, as are the next.
  Input<float[2]> bends{"bends"};
  Output<Buffer<float, 2>> out{"out"};

  void generate() {
    const auto tuning = parse_knobs<schedules::DisplacementKnobs>(knobs);
    auto stages =
        algorithms::find_displacements(planes, planes.width(), planes.height(),
                                       {{{slopes[0], bends[0]}, {slopes[1], bends[1]}}}, tuning.lane_rows);
    out = stages.output;
    start_at_origin(planes, out);
    out.dim(0).set_extent(abi::floats_in<abi::WindowPeaks>);
    if (on_gpu()) {
      schedules::schedule_displacement_cuda(stages, tuning);
    } else {
      schedules::schedule_displacement_cpu(stages, tuning);
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Displacement, displacement)
