#include "generators/common/source_generator.h"
#include "generators/filter/abi.h"
#include "generators/pointwise/combine.h"
#include "schedules/common/prefetch.h"
#include "schedules/filter/fused_fft_cpu.h"
#include "schedules/filter/fused_fft_cuda.h"

namespace halokit::generators {

/// `step_u` is a multiple of `abi::fused_step_unit`, and for signals of a tile's width. Signals have a zero
/// border.
class FusedFft : public SourceGenerator<FusedFft, 3> {
 public:
  Input<int> border{"border"};
  Input<double> fill{"fill"};
  Input<int> left{"left"};
  Input<int> top{"top"};
  Input<int> step_u{"step_u"};
  Input<int> step_y{"step_y"};
  Input<int> width{"width"};  ///< Of the output.
  Input<int> height{"height"};
  Input<double> peakedness{"peakedness"};
  Input<double> quietest_share{"quietest_share"};
  Input<bool> taps_have_no_negatives{"taps_have_no_negatives"};

  Input<Buffer<void, 2>> roots{"roots"};
  Input<Buffer<void, 3>> spectrum{"spectrum"};

  /// Only for a variant that deconvolves: `abi::combine_ratio` or `combine_update`, its `b` and its `first`.
  Input<int> combination{"combination"};
  Input<Buffer<void, 3>> operand{"operand"};
  Input<double> least{"least"};
  Output<Buffer<void, 3>> out{"out"};

  void configure() {
    roots.set_type(type);
    spectrum.set_type(type);
    operand.set_type(type);
    out.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::FusedFftKnobs>(knobs);
    const algorithms::TileShape shape{tuning.rows, tuning.columns, tuning.radix, tuning.last_radix,
                                      tuning.signal};
    const int points = shape.rows * shape.columns;
    const int longest = shape.signal ? points : std::max(shape.rows, shape.columns);
    const bool gpu = on_gpu();
    const algorithms::Border outside =
        shape.signal ? algorithms::Border{abi::border_constant, 0, 1} : algorithms::Border{border, fill, 1};
    const int unit = shape.signal ? shape.columns : abi::fused_step_unit;
    algorithms::FusedFft job{algorithms::extend(source(type.value().bits() == 64), outside, left, top, type),
                             shape,
                             roots,
                             spectrum,
                             peakedness,
                             quietest_share,
                             taps_have_no_negatives,
                             outside.code == abi::border_constant && outside.fill == 0,
                             clamp(step_u / unit, 1, (shape.signal ? points : shape.columns) / unit) * unit,
                             shape.signal ? Expr(1) : clamp(step_y, 1, shape.rows),
                             max(width, 1),
                             max(height, 1),
                             gpu ? 0 : natural_vector_size(type),
                             tuning.together};
    if (tuning.deconvolves) {
      job.operand = operand;
      job.finish = [&](const Expr& sum, const Expr& sample) {
        const auto by = [&](abi::Combination operation) {
          return algorithms::combine(operation, sum, sample, Halide::cast(type, least), {});
        };
        return select(combination == abi::combine_ratio, by(abi::combine_ratio), by(abi::combine_update));
      };
    }
    auto stages = algorithms::filter_tiles(job);
    out = stages.output;
    start_at_origin(operand, out);
    allow_any_stride(operand);
    if (tuning.deconvolves) operand.dim(0).set_stride(1);
    if (gpu) allow_any_stride(out);
    roots.dim(0).set_bounds(0, 2 * longest).dim(1).set_bounds(0, 2).set_stride(2 * longest);
    spectrum.dim(0).set_bounds(0, shape.rows).dim(1).set_bounds(0, shape.columns).set_stride(shape.rows);
    spectrum.dim(2).set_bounds(0, 2).set_stride(points);
    if (gpu) {
      schedules::schedule_fused_fft_cuda(stages, job.extension, tuning);
    } else {
      schedules::schedule_fused_fft_cpu(stages, job.extension, tuning, get_target());
      // A signal's next transform, or an image's next rows.
      schedules::prefetch_ahead(get_pipeline(), job.extension.source, shape.signal ? 0 : 4,
                                shape.signal ? 2 * step_u : 0);
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::FusedFft, fused_fft)
