#include "common/pointwise.h"
#include "common/staging.h"
#include "convert/schedule.h"

namespace halokit::schedules {

void schedule_convert_cpu(algorithms::ConvertStages& stages, const BlockKnobs& knobs,
                          const Halide::Target& target) {
  Halide::Func& output = stages.output;
  const Halide::Var u = output.args()[0];
  const int lanes = 2 * target.natural_vector_size<float>();
  const Halide::Expr dense = stages.source.unit_stride && output.output_buffer().dim(0).stride() == 1;

  tile_into_tasks(output, knobs);
  for (Halide::Stage copy : specialize_types(output, stages.source))
    copy.specialize(dense).vectorize(u, lanes);
}

}  // namespace halokit::schedules
