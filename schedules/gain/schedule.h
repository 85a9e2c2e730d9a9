#pragma once

#include "algorithms/gain.h"
#include "common/knobs.h"

namespace halokit::schedules {

struct GainKnobs {
  /// Frequencies that go through the bits of the steps together: enough to hide the latency on the CPU, and a
  /// block on a GPU.
  int tile_width = 128;

  static std::vector<Knob<GainKnobs>> ranges() { return {{"tile_width", &GainKnobs::tile_width, 8, 1024}}; }
};

void schedule_gain_cpu(algorithms::GainStages& stages, const GainKnobs& knobs, const Halide::Target& target);
void schedule_gain_cuda(algorithms::GainStages& stages, const GainKnobs& knobs);

}  // namespace halokit::schedules
