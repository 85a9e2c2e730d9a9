#include "ops/pipeline/channels.h"
#include "ops/pipeline/text/numbers.h"
#include "target.h"

void halokit::io::fuzz::parse(std::string_view bytes) {
  using namespace pipelines;
  const Graph graph = pipelines::parse(bytes);
  require(graph.nodes.size() <= max_nodes);
  for (const int channels : {1, 3}) {
    const Graph lowered = lower(graph, Signature::declared(graph, channels).inputs).graph;
    for (int index = 0; index < std::ssize(lowered.nodes); ++index) {
      const Node& node = lowered.nodes[index];
      for (const int operand : node.operands) {
        require(operand < index);
        require(node.rank != Node::image || lowered.nodes[operand].rank != Node::total);
      }
    }
    require(evaluate(lowered, std::vector<double>(graph.parameters.size())).size() == lowered.nodes.size());
  }
}
