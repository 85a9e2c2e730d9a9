#include "common/staging.h"
#include "convert/schedule.h"

namespace halokit::schedules {

void schedule_convert_cpu(algorithms::ConvertStages& stages, const ConvertKnobs& knobs,
                          const Halide::Target& target) {
  Halide::Func& output = stages.output;
  const Halide::Var u = output.args()[0];
  const Halide::Var y = output.args()[1];
  const Halide::Var tile_u("tile_u"), tile_y("tile_y"), task("task");
  const int lanes = 2 * target.natural_vector_size<float>();
  const Halide::Expr dense = stages.source.unit_stride && output.output_buffer().dim(0).stride() == 1;

  output
      .tile(u, y, tile_u, tile_y, u, y, knobs.tile_width, knobs.tile_height,
            Halide::TailStrategy::GuardWithIf)
      .fuse(tile_u, tile_y, task)
      .parallel(task)
      .never_partition(task, y);
  for (Halide::Stage copy : specialize_types(output, stages.source))
    copy.specialize(dense).vectorize(u, lanes);
}

}  // namespace halokit::schedules
