#include "generators/filter/columns_generator.h"
#include "schedules/filter/column_pass.h"

namespace halokit::generators {

class ColumnTaps : public ColumnsGenerator<ColumnTaps> {
 public:
  Input<int> out_extent{"out_extent"};  ///< That of the output's first dimension.
  Input<Buffer<void, 1>> taps{"taps"};  ///< In whole bands, as `algorithms::run_sum` takes them.
  Input<int> length{"length"};

  void configure() {
    out.set_type(type);
    taps.set_type(sum_type());
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::ColumnTapsKnobs>(knobs);
    start_at_origin(taps);
    taps.set_host_alignment(16);
    algorithms::ColumnPass pass = column_pass(tuning.run, out_extent);
    const algorithms::Factor factor{[&](const Expr& j) -> Expr { return taps(j); }, max(length, tuning.band)};
    algorithms::RunSum sums = algorithms::correlate_columns(pass, factor, tuning.band);
    set_output(pass.runs.output);
    schedules::schedule_column_taps_cuda(pass, sums, factor.length);
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::ColumnTaps, column_taps)
