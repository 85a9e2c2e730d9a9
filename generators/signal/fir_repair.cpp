#include "schedules/signal/fir_repair.h"
#include "generators/common/source_generator.h"

namespace halokit::generators {

/// For CUDA only, where it saves the host from waiting to learn whether an FFT gave non-finite outputs.
class FirRepair : public SourceGenerator<FirRepair> {
 public:
  Input<Buffer<void, 1>> taps{"taps"};
  Input<int> first{"first"};
  Input<Buffer<void, 2>> earlier{"earlier"};
  Input<int> span{"span"};
  Input<int> shares{"shares"};
  Input<int> outputs{"outputs"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    taps.set_type(type);
    earlier.set_type(type);
    out.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::FirRepairKnobs>(knobs);
    auto stages = algorithms::repair_fir({source(type.value().bits() == 64), taps, taps.width(), first,
                                          Halide::ImageParam(earlier).parameter(), max(span, 1),
                                          max(shares, 1), max(outputs, 1), earlier.height()},
                                         tuning.tile_width, tuning.tile_height);
    out = stages.output;
    taps.dim(0).set_min(0).set_stride(-1);
    start_at_origin(earlier, out);
    allow_any_stride(earlier);
    allow_any_stride(out);
    schedules::schedule_fir_repair_cuda(stages, tuning);
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::FirRepair, fir_repair)
