#pragma once

#include <variant>

#include "ops/pipeline/channels.h"
#include "ops/pipeline/filters.h"
#include "ops/pipeline/tiling.h"

namespace halokit::pipelines {

/// A pipeline as passes over memory. Steps name arrays by their index in `Plan::arrays`, and numbers by their
/// node.
struct Plan {
  struct Fused {
    int pass;
    std::vector<int> reads = {};
    std::vector<int> scalars = {};
    std::vector<int> writes = {};  ///< Or with reductions, their nodes.
  };
  /// A filter that the library runs.
  struct Unfused {
    int filter;
    int fill;
    int source;
    int channel;  ///< Of the source, unless all are treated alike.
    int target;
    std::vector<std::pair<int, int>> maps = {};  ///< The array and the channel of each.
  };
  struct Repeat;
  using Step = std::variant<Fused, Unfused, Repeat>;
  /// Its steps read `fields` and write `nexts`, which then change places. The first reads `starts` in their
  /// stead, and the last writes `results`.
  struct Repeat {
    int count;
    std::vector<int> starts = {};
    std::vector<int> fields = {};
    std::vector<int> nexts = {};
    std::vector<int> results = {};
    std::vector<Step> once = {};
    int depth = 1;
    std::vector<Step> deep = {};  ///< `depth` times at once, if that is over 1.
  };

  Lowered lowered;
  /// The inputs, the outputs that are images, and then those between the steps.
  std::vector<abi::Image> arrays = {};
  std::vector<abi::Pass> passes = {};
  std::vector<Step> steps = {};
};

/// Cuts the chain where that costs least. Throws if the knobs leave no tile that fits.
Plan make_plan(const Graph& graph, const std::vector<FilterStage>& filters, const Signature& signature,
               const Machine& machine);

/// The cost of a sample with those values of the numbers, roughly, as `lay_out` counts it. It needs no plan.
double rough_cost(const Graph& graph, const std::vector<FilterStage>& filters,
                  const std::vector<double>& numbers);

}  // namespace halokit::pipelines
