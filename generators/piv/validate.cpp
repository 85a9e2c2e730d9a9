#include "schedules/piv/validate.h"
#include "generators/piv/measured_generator.h"

namespace halokit::generators {

class Validate : public MeasuredGenerator<Validate> {
 public:
  Input<float> min_quality{"min_quality"};  ///< These are an `algorithms::Thresholds`.
  Input<float> min_correlation{"min_correlation"};
  Input<float> max_residual{"max_residual"};
  Input<float[2]> least{"least"};
  Input<float[2]> most{"most"};
  Input<int> tries_second_peak{"tries_second_peak"};
  Output<Buffer<float, 4>> candidates{"candidates"};
  Output<Buffer<float, 4>> tested{"tested"};
  Output<Buffer<float, 4>> filled{"filled"};
  Output<Buffer<float, 4>> nodes{"nodes"};

  void generate() {
    auto stages = algorithms::validate(measured(), {min_quality,
                                                    min_correlation,
                                                    max_residual,
                                                    {least[0], least[1]},
                                                    {most[0], most[1]},
                                                    tries_second_peak != 0});
    candidates = stages.candidates;
    tested = stages.tested;
    filled = stages.filled;
    nodes = stages.nodes;
    start_at_origin(candidates, tested, filled, nodes);
    for (auto* const records : {&candidates, &tested, &nodes}) require_multiple(*records, 0, abi::piv_unit);
    schedules::schedule_validate(stages, parse_knobs<schedules::ValidateKnobs>(knobs), get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Validate, validate)
