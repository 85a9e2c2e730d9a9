#include "ops/pipeline/text/numbers.h"

#include <cmath>

namespace halokit::pipelines {

double evaluate(Op op, bool wide, std::span<const double> operands) {
  const double a = operands.front(), b = operands[operands.size() > 1 ? 1 : 0], c = operands.back();
  const auto lesser = [](double x, double y) { return x < y || std::isnan(x) ? x : y; };
  const auto greater = [](double x, double y) { return x > y || std::isnan(x) ? x : y; };
  switch (op) {
    case Op::negate: return -a;
    case Op::abs: return std::abs(a);
    case Op::sqrt: return std::sqrt(a);
    case Op::exp: return std::exp(a);
    case Op::log: return std::log(a);
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::tanh: return std::tanh(a);
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::trunc: return std::trunc(a);
    case Op::rint: return std::nearbyint(a);
    case Op::isnan: return std::isnan(a);
    case Op::logical_not: return a == 0;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::power: return std::pow(a, b);
    case Op::mod: return a - std::floor(a / b) * b;
    case Op::min: return lesser(a, b);
    case Op::max: return greater(a, b);
    case Op::arctan2: return std::atan2(a, b);
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::logical_and: return a != 0 && b != 0;
    case Op::logical_or: return a != 0 || b != 0;
    case Op::clip: return lesser(greater(a, b), c);
    case Op::where: return a != 0 ? b : c;
    default: return wide ? a : static_cast<float>(a);
  }
}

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
