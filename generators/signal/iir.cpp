#include "schedules/signal/iir.h"

#include "generators/common/source_generator.h"

namespace halokit::generators {

/// The inputs are those of `algorithms::IirInputs`, for up to `tile_width` steps. A CPU takes one item of up
/// to `tile_height` lanes, with adjacent samples. An output that the knobs leave out is not touched.
class Iir : public SourceGenerator<Iir, 3> {
 public:
  Input<Buffer<double, 2>> coefficients{"coefficients"};
  Input<Buffer<double, 3>> start{"start"};
  Output<Buffer<void, 3>> out{"out"};
  Output<Buffer<double, 3>> end{"end"};

  void configure() { out.set_type(type); }

  void generate() {
    const auto tuning = parse_knobs<schedules::IirKnobs>(knobs);
    const algorithms::Source signals = source(type.value().bits() == 64);
    const int side = on_gpu() ? 1 : natural_vector_size<double>();
    auto stages = algorithms::run_sections({signals, coefficients, start},
                                           {type, tuning.samples, tuning.sections, std::max(side, 4), side,
                                            tuning.states ? 0 : tuning.tile_width});
    const auto left_out = [](Halide::Type of) {
      Func nothing;
      nothing(Var(), Var(), Var()) = Halide::undef(of);
      return nothing;
    };
    out = tuning.samples ? stages.output : left_out(type);
    end = tuning.states ? stages.end : left_out(Float(64));
    start_at_origin(coefficients, start, out, end);
    coefficients.dim(1).set_stride(abi::iir_coefficients);
    end.dim(0).set_extent(tuning.state());
    if (on_gpu()) {
      allow_any_stride(out);
      schedules::schedule_iir_cuda(stages, signals, tuning);
    } else {
      require_unit_stride();
      schedules::schedule_iir_cpu(stages, signals, tuning, side);
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Iir, iir)
