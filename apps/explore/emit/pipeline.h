#pragma once

#include "explore/emit/library.h"
#include "ops/pipeline/program.h"

namespace halokit::explore {

/// Its function takes each input, parameter and output in turn. `outputs` are those for the signature.
Emission pipeline_emission(const pipelines::Graph& graph, const pipelines::Signature& signature,
                           const std::vector<Pipeline::Port>& outputs);

/// Statements that run a plan, as `pipelines::run_plan` does.
std::string plan_launches(Library& library, const Pipeline::Program& program, const pipelines::Plan& plan,
                          const Knobs& knobs);

}  // namespace halokit::explore
