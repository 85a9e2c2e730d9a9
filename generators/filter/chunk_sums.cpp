#include "schedules/filter/chunk_sums.h"
#include "generators/filter/columns_generator.h"

namespace halokit::generators {

class ChunkSums : public ColumnsGenerator<ChunkSums> {
 public:
  Input<double> weight{"weight"};

  void configure() { out.set_type(type); }

  void generate() {
    const auto tuning = parse_knobs<schedules::ChunkSumsKnobs>(knobs);
    const algorithms::Columns source = columns();
    algorithms::ChunkSums stages(source, top, cast(type, weight));
    set_output(stages.chunks);
    if (on_gpu()) return schedules::schedule_chunk_sums_cuda(stages, source, tuning);
    require_unit_stride();
    schedules::schedule_chunk_sums_cpu(stages, source, get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::ChunkSums, chunk_sums)
