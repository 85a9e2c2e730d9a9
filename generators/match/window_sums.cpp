#include "schedules/match/window_sums.h"
#include "generators/common/generator.h"

namespace halokit::generators {

/// The first two extents of both outputs are multiples of `abi::match_unit`.
class WindowSums : public KernelGenerator<WindowSums> {
 public:
  Input<Buffer<void, 2>> centred{"centred"};
  Input<int> image_width{"image_width"};  ///< The columns that hold windows.
  Input<int> width{"width"};
  Input<int> height{"height"};
  Output<Buffer<double, 3>> columns{"columns"};  ///< Working space, if it is used: (y, x, plane).
  Output<Buffer<double, 3>> windows{"windows"};

  void configure() { centred.set_type(type); }

  void generate() {
    const auto tuning = parse_knobs<schedules::WindowSumsKnobs>(knobs);
    const Halide::Var x("x"), y("y"), plane("plane");
    Halide::Func samples = centred;
    if (!tuning.uses_columns()) {
      columns(x, y, plane) = Halide::undef<double>();
      // The last tiles reach past the image.
      samples = Halide::Func("inside");
      samples(x, y) = centred(on_gpu() ? min(x, centred.width() - 1) : x, min(y, centred.height() - 1));
    }
    Halide::Func powers = algorithms::powers_of(samples);
    auto stages = algorithms::sum_windows(powers, max(image_width, 1), centred.height(), width, height,
                                          {tuning.strip, tuning.round});
    if (tuning.uses_columns()) columns = stages.columns.output;
    windows = tuning.single ? powers : stages.windows.output;
    start_at_origin(centred, columns, windows);
    for (auto* out : {&columns, &windows}) {
      for (int axis = 0; axis < 2; ++axis) require_multiple(*out, axis, abi::match_unit);
      out->dim(2).set_extent(2);
    }
    if (tuning.single) return schedules::schedule_powers(powers, on_gpu());
    if (tuning.fused > 0) return schedules::schedule_window_sums_fused(stages, tuning);
    for (algorithms::RunSums* pass : {&stages.columns, &stages.windows}) {
      if (on_gpu()) {
        schedules::schedule_run_sums_cuda(*pass, tuning);
      } else {
        schedules::schedule_run_sums_cpu(*pass, tuning, get_target());
      }
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::WindowSums, window_sums)
