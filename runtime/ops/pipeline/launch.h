#pragma once

#include "core/views.h"
#include "exec/call.h"
#include "ops/pipeline/pass.h"
#include "ops/pipeline/tiles.h"

namespace halokit::pipelines {

/// The tile that a pass runs with, on some images of that many rows and samples in each.
Shape tile_for(const Call& call, const abi::Pass& pass, Shape image, std::int64_t items);

struct PassCall {
  std::vector<ConstBatch> inputs = {};  ///< With adjacent samples, as are the outputs.
  std::vector<double> scalars = {};
  std::vector<Batch> outputs = {};
  Shape size = {};  ///< Of an image, with a column for each x of the pass.
  Shape tile = {};
  float jitter = 0;
};

/// Runs the function of a pass, or of its definition.
void launch_pass(const Call& call, const Variant<Specialized::Function>& kernel, const abi::Pass& pass,
                 const PassCall& arguments);

}  // namespace halokit::pipelines
