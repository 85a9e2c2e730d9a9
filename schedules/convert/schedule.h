#pragma once

#include "algorithms/convert.h"
#include "common/knobs.h"

namespace halokit::schedules {

struct ConvertKnobs {
  /// Samples of a CPU task or a CUDA block.
  int tile_width = 128;
  int tile_height = 8;

  static std::vector<Knob<ConvertKnobs>> ranges() {
    return {{"tile_width", &ConvertKnobs::tile_width, 32, 65536},
            {"tile_height", &ConvertKnobs::tile_height, 1, 64}};
  }
};

void schedule_convert_cpu(algorithms::ConvertStages& stages, const ConvertKnobs& knobs,
                          const Halide::Target& target);
void schedule_convert_cuda(algorithms::ConvertStages& stages, const ConvertKnobs& knobs);

}  // namespace halokit::schedules
