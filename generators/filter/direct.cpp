#include "generators/filter/filter_generator.h"
#include "schedules/common/hoist_guards.h"
#include "schedules/filter/direct_cpu.h"
#include "schedules/filter/direct_cuda.h"

namespace halokit::generators {

class Direct : public FilterGenerator<Direct> {
 public:
  GeneratorParam<std::string> coefficients{"coefficients", ""};  ///< The whole kernel, in one pass.
  Input<Buffer<void, 2>> taps{"taps"};  ///< (row, column), or (column, row) for a variant with `along_u`.
  Input<int> taps_along{"taps_along"};

  void configure() { taps.set_type(set_types()); }

  void generate() {
    const auto tuning = this->tuning();
    set_taps_pitch(taps);
    const algorithms::Banding banding{tuning.along_u ? algorithms::Axis::u : algorithms::Axis::y, tuning.band,
                                      tuning.max_along > tuning.band};
    const Expr along = clamp(taps_along, 1, tuning.max_along);
    const algorithms::Pass job = pass(schedules::direct_tiling(tuning, along));
    auto stages = algorithms::correlate_directly(job, {taps, along, taps.height(), channels}, banding,
                                                 algorithms::parse_constant_taps(coefficients));
    set_output(stages.output, !on_gpu());
    if (on_gpu()) {
      schedules::schedule_direct_cuda(stages, tuning);
      schedules::hoist_guards(get_pipeline());
    } else {
      schedules::schedule_direct_cpu(stages, tuning, get_target());
      if (!tuning.along_u) prefetch_rows(job.source, along + tuning.accumulators - 1);
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Direct, direct)
