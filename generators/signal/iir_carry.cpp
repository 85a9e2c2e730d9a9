#include "generators/common/generator.h"
#include "schedules/signal/iir.h"

namespace halokit::generators {

/// The inputs are those of `algorithms::CarryInputs`.
class IirCarry : public KernelGenerator<IirCarry> {
 public:
  Input<Buffer<double, 3>> added{"added"};
  Input<Buffer<double, 2>> transition{"transition"};
  Input<Buffer<double, 3>> before{"before"};
  Input<bool> has_before{"has_before"};
  Output<Buffer<double, 4>> out{"out"};

  void generate() {
    const auto tuning = parse_knobs<schedules::IirCarryKnobs>(knobs);
    const int kept = tuning.last ? 1 : abi::iir_carry_group;
    Func states = algorithms::carry_states({added, added.height(), transition, before, has_before},
                                           tuning.state(), kept);
    out = states;
    start_at_origin(added, transition, before, out);
    transition.dim(1).set_stride(tuning.state());
    out.dim(0).set_extent(tuning.state());
    out.dim(1).set_stride(tuning.state());
    if (on_gpu()) schedules::schedule_carry_cuda(states, tuning);
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::IirCarry, iir_carry)
