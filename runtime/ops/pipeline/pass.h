#pragma once

#include <map>

#include "ops/pipeline/plan.h"

namespace halokit::pipelines {

/// Where in memory a node lies.
struct Location {
  int array;
  int channel = 0;
};
using Locations = std::map<int, Location>;

/// Marks the nodes that `roots` are computed from, down to those for which `is_leaf` holds.
template <class IsLeaf>
std::vector<bool> needed_for(const Graph& graph, const std::vector<int>& roots, const IsLeaf& is_leaf) {
  std::vector<bool> needed(graph.nodes.size());
  for (const int root : roots) needed[root] = true;
  for (auto node = static_cast<int>(needed.size()); node-- > 0;) {
    if (!needed[node] || is_leaf(node)) continue;
    for (const int operand : graph.nodes[node].operands) needed[operand] = true;
  }
  return needed;
}

/// Adds to the plan a pass that computes `results` from what is `stored`. The pass still lacks its outputs
/// and its stages, and the step what it writes.
Plan::Fused add_pass(Plan& plan, const std::vector<FilterStage>& filters, const Locations& stored,
                     const std::vector<int>& results, bool gpu);

}  // namespace halokit::pipelines
