#pragma once

#include "schedules/common/knobs.h"

namespace halokit::schedules {

struct PeakKnobs : KnobSet {
  int chains = knob("chains", 12, 1, 64);  ///< Enough to hide the latency of a multiply-add on every port.
  int round_length = knob("round_length", 4, 1, 256);
};

struct InterleaveKnobs : KnobSet {
  int vector_bytes = knob("vector_bytes", 16, 16, 64);
  int max_channels = knob("max_channels", 4, 2, 8);  ///< That are moved in vectors.
};

using CombineKnobs = BlockKnobs;
using ConvertKnobs = BlockKnobs;
using NoiseKnobs = BlockKnobs;

}  // namespace halokit::schedules
