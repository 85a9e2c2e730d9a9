#include "ops/pipeline/pass.h"

#include <cfloat>
#include <cmath>

namespace halokit::pipelines {
namespace {

/// The place of `item` in a list, at whose end it is put if it is new.
int index_in(std::vector<int>& list, int item) {
  const auto index = std::ranges::find(list, item) - list.begin();
  if (index == std::ssize(list)) list.push_back(item);
  return static_cast<int>(index);
}

/// A GPU sums down the columns last, since its stores then run along a row. A CPU sums along the rows last,
/// so that its unaligned loads are spent on no row of the halo.
std::vector<abi::Correlation> in_order(std::vector<abi::Correlation> factors, bool gpu) {
  if (gpu) return factors;
  std::swap(factors.front(), factors.back());
  std::swap(factors.front().extends, factors.back().extends);
  return factors;
}

}  // namespace

Plan::Fused add_pass(Plan& plan, const std::vector<FilterStage>& filters, const Locations& stored,
                     const std::vector<int>& results, bool gpu) {
  const Graph& graph = plan.lowered.graph;
  Plan::Fused step{static_cast<int>(plan.passes.size())};
  abi::Pass& pass = plan.passes.emplace_back(abi::Pass{plan.lowered.spacing});
  const std::vector<bool> needed = needed_for(graph, results, [&](int node) {
    return stored.contains(node) || graph.nodes[node].rank != Node::image;
  });

  std::vector<int> value_of(needed.size());
  for (int index = 0; index < std::ssize(needed); ++index) {
    if (!needed[index]) continue;
    const Node& node = graph.nodes[index];
    abi::Value value{node.op, node.wide};
    if (const auto found = stored.find(index); found != stored.end()) {
      value = {.op = Op::input,
               .wide = node.wide,
               .index = index_in(step.reads, found->second.array),
               .channel = found->second.channel};
    } else if (node.rank == Node::fixed && std::abs(node.value) <= FLT_MAX) {
      value.number = node.value;
    } else if (node.rank != Node::image) {
      // That includes NaN and infinity, which a compiler would take for impossible.
      value = {.op = Op::scalar, .wide = node.wide, .index = index_in(step.scalars, index)};
    } else {
      for (const int operand : node.operands) value.operands.push_back(value_of[operand]);
    }
    if (node.kind == Node::filter && value.op != Op::input) {
      value.op = Op::filter;
      pass.periodic = filters[node.index].border == Border::wrap;
      for (const abi::Correlation& factor : in_order(filters[node.index].factors, gpu)) {
        if (!factor.extends) {
          pass.values.push_back(value);
          value.operands[0] = static_cast<int>(pass.values.size()) - 1;
        }
        value.index = static_cast<int>(pass.filters.size());
        pass.filters.push_back(factor);
      }
    }
    value_of[index] = static_cast<int>(pass.values.size());
    pass.values.push_back(value);
  }
  for (const int array : step.reads) pass.inputs.push_back(plan.arrays[array]);
  for (const int result : results) pass.results.push_back(value_of[result]);
  return step;
}

}  // namespace halokit::pipelines
