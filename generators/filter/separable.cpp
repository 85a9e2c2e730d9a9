#include "schedules/filter/separable.h"
#include "generators/filter/constant_taps.h"
#include "generators/filter/filter_generator.h"
#include "schedules/filter/by_rows_cpu.h"
#include "schedules/filter/by_runs_cuda.h"

namespace halokit::generators {

class Separable : public FilterGenerator<Separable> {
 public:
  /// The column and then the row, as the sums take them. Only a CPU's variant without staging compiles them
  /// in.
  GeneratorParam<std::string> coefficients{"coefficients", ""};
  Input<Buffer<void, 2>> column{"column"};  ///< One run of taps.
  Input<int> column_length{"column_length"};
  Input<Buffer<void, 1>> row{"row"};  ///< Likewise, but a staged variant takes any alignment and extent.
  Input<int> row_length{"row_length"};
  Input<double> row_fill{"row_fill"};  ///< The sum down a column of the fill, as the sums hold it.

  void configure() {
    const Type taps = set_types();
    column.set_type(taps);
    row.set_type(taps);
  }

  void generate() {
    const auto tuning = this->tuning();
    set_taps_pitch(column);
    start_at_origin(row);
    const Expr along = clamp(column_length, 1, tuning.max_along);
    const algorithms::Banding banding{algorithms::Axis::y, tuning.band, tuning.max_along > tuning.band};
    const algorithms::Pass job = pass(schedules::separable_tiling(tuning, along));
    if (tuning.staged) return generate_staged(job, along, banding);

    row.set_host_alignment(16);
    row.dim(0).set_extent(abi::taps_pitch(tuning.max_along, tuning.band));
    const algorithms::Factor down{[&](const Expr& j) -> Expr { return column(j, 0); }, along};
    const algorithms::Factor across{[&](const Expr& i) -> Expr { return row(i); },
                                    clamp(row_length, 1, tuning.max_along)};
    if (tuning.along_u != on_gpu()) throw std::invalid_argument("without staging, along_u is for CUDA alone");
    if (on_gpu()) {
      if (banding.repeats)
        throw std::invalid_argument("without staging, CUDA takes all the taps as one band");
      auto stages = algorithms::correlate_by_runs(job, down, across, banding,
                                                  schedules::run_tile(tuning, channels), type);
      set_output(stages.runs.output, true);
      return schedules::schedule_by_runs_cuda(stages, tuning.tile_height + tuning.band - 1);
    }
    require_unit_stride();
    const algorithms::ConstantTaps known = algorithms::parse_constant_taps(coefficients);
    auto stages =
        algorithms::correlate_by_rows(job, known.empty() ? down : constant_factor(known.at(0), row.type()),
                                      known.empty() ? across : constant_factor(known.at(1), row.type()),
                                      tuning.sums, row_fill, tuning.tile_width, type);
    set_output(stages.output, true);
    schedules::schedule_by_rows_cpu(stages, tuning, get_target());
    prefetch_rows(job.source, along);
  }

 private:
  static algorithms::Factor constant_factor(const std::vector<double>& taps, Type type) {
    std::vector<Expr> values(taps.size());
    std::transform(taps.begin(), taps.end(), values.begin(),
                   [&](double tap) { return Halide::Internal::make_const(type, tap); });
    return {[values](const Expr& j) { return mux(j, values); }, static_cast<int>(taps.size())};
  }

  void generate_staged(const algorithms::Pass& job, const Expr& along, const algorithms::Banding& banding) {
    const Var first("first"), i("i");
    Func row_taps("row_taps");
    row_taps(first, i) = row(i);
    auto stages = algorithms::correlate_separably(job, {column, along, 1, 1},
                                                  {row_taps, 1, max(row_length, 1), channels}, banding);
    set_output(stages.output, !on_gpu());
    if (on_gpu()) {
      schedules::schedule_separable_cuda(stages, tuning());
    } else {
      schedules::schedule_separable_cpu(stages, tuning(), get_target());
      prefetch_rows(job.source, along + tuning().accumulators - 1);
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Separable, separable)
