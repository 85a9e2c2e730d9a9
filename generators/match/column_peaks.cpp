#include "schedules/match/column_peaks.h"

#include "generators/common/generator.h"

namespace halokit::generators {

class ColumnPeaks : public KernelGenerator<ColumnPeaks> {
 public:
  Input<Buffer<float, 3>> scores{"scores"};  ///< (x, y, item)
  Output<Buffer<float, 3>> peaks{"peaks"};   ///< (x, `abi::ColumnPeak`, item)

  void generate() {
    auto stages = algorithms::column_peaks(scores, scores.height());
    peaks = stages.peaks;
    start_at_origin(scores, peaks);
    peaks.dim(1).set_extent(abi::column_peak_fields);
    schedules::schedule_column_peaks(stages, parse_knobs<schedules::ColumnPeaksKnobs>(knobs), get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::ColumnPeaks, column_peaks)
