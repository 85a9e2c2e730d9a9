#include "generators/filter/columns_generator.h"
#include "schedules/filter/column_pass.h"

namespace halokit::generators {

class ColumnBox : public ColumnsGenerator<ColumnBox> {
 public:
  Input<int> out_extent{"out_extent"};      ///< That of the output's first dimension.
  Input<Buffer<void, 3>> chunks{"chunks"};  ///< From `chunk_sums`.
  Input<int> size{"size"};
  Input<double> weight{"weight"};

  void configure() {
    out.set_type(type);
    chunks.set_type(sum_type());
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::ColumnBoxKnobs>(knobs);
    start_at_origin(chunks);
    algorithms::ColumnPass pass = column_pass(abi::box_chunk, out_extent);
    algorithms::BoxSum sums = algorithms::sum_boxes_in_columns(pass, {max(size, 1), cast(sum_type(), weight)},
                                                               chunks, chunks.height(), tuning.group);
    set_output(pass.runs.output);
    schedules::schedule_column_box_cuda(pass, sums);
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::ColumnBox, column_box)
