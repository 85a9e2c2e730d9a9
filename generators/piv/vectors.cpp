#include "generators/piv/measured_generator.h"
#include "schedules/piv/validate.h"

namespace halokit::generators {

class Vectors : public MeasuredGenerator<Vectors> {
 public:
  Input<Buffer<float, 4>> tested{"tested"};
  Input<Buffer<float, 4>> filled{"filled"};
  Input<Buffer<float, 3>> deformed{"deformed"};
  Input<float> taper{"taper"};
  Input<float> worth{"worth"};
  Output<Buffer<float, 4>> out{"out"};

  void generate() {
    auto stages = algorithms::describe_vectors(measured(), tested, filled, deformed, taper, worth);
    out = stages.vectors;
    start_at_origin(tested, filled, deformed, out);
    require_multiple(out, 0, abi::piv_unit);
    schedules::schedule_vectors(stages, parse_knobs<schedules::VectorsKnobs>(knobs), get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Vectors, vectors)
