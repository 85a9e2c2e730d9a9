#include "schedules/signal/polyphase.h"

#include "generators/common/source_generator.h"

namespace halokit::generators {

/// The inputs are those of `algorithms::PolyphaseInputs`. A CPU takes only adjacent samples and taps.
class Polyphase : public SourceGenerator<Polyphase> {
 public:
  Input<Buffer<std::int32_t, 1>> starts{"starts"};
  Input<Buffer<std::int32_t, 1>> phases{"phases"};
  Input<Buffer<void, 2>> weights{"weights"};
  Input<int> taps{"taps"};
  Input<int> first{"first"};
  Input<int> row_step{"row_step"};
  Input<int> tap_step{"tap_step"};
  Input<int> height{"height"};
  Input<bool> is_transposed{"is_transposed"};
  Output<Buffer<void, 3>> out{"out"};

  void configure() {
    weights.set_type(type);
    out.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::PolyphaseKnobs>(knobs);
    const algorithms::Source signals = source(type.value().bits() == 64);
    auto stages = algorithms::polyphase(
        {signals, starts, phases, weights, weights.height(), max(taps, 1), first, row_step,
         on_gpu() ? Expr(tap_step) : 1, starts.width(), height, is_transposed},
        tuning.lanes, tuning.band);
    out = stages.output;
    start_at_origin(starts, phases, weights, out);
    if (on_gpu()) {
      allow_any_stride(weights);
      allow_any_stride(out);
      schedules::schedule_polyphase_cuda(stages, signals, tuning);
    } else {
      require_unit_stride();
      schedules::schedule_polyphase_cpu(stages, signals, tuning);
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Polyphase, polyphase)
