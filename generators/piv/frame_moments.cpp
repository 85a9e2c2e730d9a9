#include "generators/common/generator.h"
#include "schedules/piv/frames.h"

namespace halokit::generators {

class FrameMoments : public KernelGenerator<FrameMoments> {
 public:
  Input<Buffer<float, 3>> frames{"frames"};
  Output<Buffer<float, 4>> cells{"cells"};
  Output<Buffer<float, 4>> columns{"columns"};
  Output<Buffer<float, 4>> totals{"totals"};

  void generate() {
    auto stages = algorithms::frame_moments(frames, max(frames.width(), 1), max(frames.height(), 1));
    cells = stages.cells;
    columns = stages.columns;
    totals = stages.totals;
    start_at_origin(frames, cells, columns, totals);
    cells.dim(0).set_extent(abi::moment_spacing);
    columns.dim(0).set_extent(abi::moment_spacing);
    schedules::schedule_frame_moments(stages, parse_knobs<schedules::FrameMomentsKnobs>(knobs), get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::FrameMoments, frame_moments)
