#pragma once

#include "generators/pipeline/abi.h"
#include "schedules/pipeline/knobs.h"

namespace halokit::pipelines {

/// What a pipeline is planned for.
struct Machine {
  schedules::PipelineKnobs knobs;
  bool gpu;
};

/// Costs are in instructions on one sample. This is that of moving one of its bytes to or from memory.
constexpr double byte_cost = 9;

/// Gives a pass its stages and its tile. Returns its cost, which is infinite if no tile fits.
double lay_out(abi::Pass& pass, const Machine& machine);

}  // namespace halokit::pipelines
