#include "ops/pipeline/text/numbers.h"

namespace halokit::pipelines {

std::vector<double> evaluate(const Graph& graph, std::span<const double> parameters,
                             std::vector<double> known) {
  known.resize(graph.nodes.size());
  for (std::size_t i = 0; i < known.size(); ++i) {
    const Node& node = graph.nodes[i];
    if (node.kind == Node::constant) known[i] = node.value;
    if (node.kind == Node::parameter) known[i] = parameters[node.index];
    if (node.kind != Node::pointwise || node.rank == Node::image) continue;
    std::array<double, 3> operands{};
    for (std::size_t k = 0; k < node.operands.size(); ++k) operands.at(k) = known[node.operands[k]];
    known[i] = evaluate(node.op, node.wide, std::span(operands).first(node.operands.size()));
  }
  return known;
}

}  // namespace halokit::pipelines
