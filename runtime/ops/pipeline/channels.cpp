#include "ops/pipeline/channels.h"

#include <bit>
#include <map>
#include <sstream>

#include "core/dtypes.h"
#include "core/names.h"

namespace halokit::pipelines {
namespace {

/// Whether every value of one type is a value of the other.
bool holds(DType wider, DType dtype) { return wider == dtype || size_of(wider) > size_of(dtype); }

void check_inputs(const Graph& graph, const std::vector<Signature::Input>& inputs) {
  if (inputs.size() != graph.inputs.size())
    fail("it has {} input{}, but got {}", graph.inputs.size(), graph.inputs.size() == 1 ? "" : "s",
         inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Port& port = graph.inputs[i];
    const auto [dtype, channels] = inputs[i];
    if (!holds(*port.dtype, dtype))
      fail("{} is declared {}, which does not hold its {}", port.name, name_of(*port.dtype), name_of(dtype));
    if (channels < 1 || channels > max_channels)
      fail("{} has {} channels, but must have 1 to {}", port.name, channels, max_channels);
    if (port.channels != 0 && channels != port.channels)
      fail("{} is declared with {} channels, but has {}", port.name, port.channels, channels);
  }
}

class Lowering {
 public:
  Lowering(const Graph& source, const std::vector<Signature::Input>& inputs)
      : source_(source), inputs_(inputs) {
    const bool alike =
        std::ranges::none_of(
            source.nodes,
            [](const Node& node) { return node.kind == Node::channel || node.kind == Node::stack; }) &&
        std::ranges::all_of(inputs,
                            [&](const auto& input) { return input.channels == inputs.front().channels; });
    result.spacing = alike ? inputs.front().channels : 1;
    result.graph = source;
    result.graph.nodes.clear();
    for (const Node& node : source.nodes) parts_.push_back(parts_of(node));
    for (Port& output : result.graph.outputs) output.nodes = parts_[output.nodes.front()];
  }

  Lowered result;

 private:
  using Parts = std::vector<int>;

  int add(const Node& node) {
    const auto [known, is_new] =
        made_.try_emplace({node.kind, node.rank, node.wide, node.operands, node.op,
                           std::bit_cast<std::int64_t>(node.value), node.index, node.part});
    return is_new ? known->second = result.graph.add(node) : known->second;
  }

  /// The same operation on each channel. An operand with one channel serves them all.
  Parts for_each_channel(const Node& node) {
    std::size_t channels = 1;
    for (const int operand : node.operands) {
      const std::size_t own = parts_[operand].size();
      if (own != 1 && channels != 1 && own != channels)
        fail_at(node.place, "these images have {} and {} channels", channels, own);
      channels = std::max(channels, own);
    }
    Parts parts(channels);
    for (std::size_t channel = 0; channel < channels; ++channel) {
      Node one = node;
      for (int& operand : one.operands) operand = parts_[operand][channel % parts_[operand].size()];
      parts[channel] = add(one);
    }
    return parts;
  }

  /// A node of its own, which is an image even if `node` is a number.
  int copy_of(int node) {
    const Node& from = result.graph.nodes[node];
    return result.graph.add({Node::pointwise, Node::image, from.wide, {node}, Op::convert});
  }

  /// Whether it is, or can be put in, an array of floats that holds nothing else.
  [[nodiscard]] bool is_plane(int index) const {
    const Node& node = result.graph.nodes[index];
    if (node.kind != Node::input) return node.rank == Node::image;
    const auto [dtype, channels] = inputs_[node.index];
    return channels == result.spacing && dtype == (node.wide ? DType::float64 : DType::float32);
  }

  Parts loop_parts(Node node) {
    const Loop& given = source_.loops[node.index];
    Loop& loop = result.graph.loops[node.index];
    const bool is_field = node.kind == Node::field;
    if (node.part == 0 && is_field) {
      loop = {parts_[given.count].front()};
      for (const int start : given.starts) {
        for (const int part : parts_[start]) loop.starts.push_back(is_plane(part) ? part : copy_of(part));
      }
    }
    const std::size_t channels = parts_[given.starts[node.part]].size();
    if (node.part == 0 && !is_field) {
      for (std::size_t i = 0; i < given.nexts.size(); ++i) {
        const Parts &next = parts_[given.nexts[i]], &start = parts_[given.starts[i]];
        if (next.size() != 1 && next.size() != start.size())
          fail_at(node.place, "a step changes the channels of an image from {} to {}", start.size(),
                  next.size());
        for (std::size_t channel = 0; channel < start.size(); ++channel)
          loop.nexts.push_back(next[channel % next.size()]);
      }
    }
    Parts parts(channels);
    Parts& all = is_field ? loop.fields : loop.results;
    for (int& part : parts) {
      node.part = static_cast<int>(all.size());
      part = all.emplace_back(add(node));
    }
    return parts;
  }

  Parts parts_of(Node node) {
    Parts parts;
    switch (node.kind) {
      case Node::input:
        for (; node.part < inputs_[node.index].channels / result.spacing; ++node.part)
          parts.push_back(add(node));
        return parts;
      case Node::channel:
        parts = parts_[node.operands[0]];
        if (node.part >= std::ssize(parts))
          fail_at(node.place, "there is no channel {} in an image of {}", node.part, parts.size());
        return {parts[node.part]};
      case Node::stack:
        for (const int operand : node.operands)
          parts.insert(parts.end(), parts_[operand].begin(), parts_[operand].end());
        if (parts.size() > max_channels)
          fail_at(node.place, "this makes {} channels, but the limit is {}", parts.size(), max_channels);
        for (int& part : parts) part = result.graph.nodes[part].rank == Node::image ? part : copy_of(part);
        return parts;
      case Node::reduction:
        parts = parts_[node.operands[0]];
        node.operands = {parts.front()};
        for (const int part : std::span(parts).subspan(1))
          node.operands = {add({Node::pointwise, Node::image, node.wide, {node.operands[0], part}, node.op})};
        return {add(node)};
      case Node::samples:
        node.part = static_cast<int>(parts_[node.operands[0]].size()) * result.spacing;
        node.operands.clear();
        return {add(node)};
      case Node::field:
      case Node::repeated: return loop_parts(node);
      default: return for_each_channel(node);
    }
  }

  const Graph& source_;
  const std::vector<Signature::Input>& inputs_;
  std::vector<Parts> parts_;
  std::map<std::tuple<Node::Kind, Node::Rank, bool, Parts, Op, std::int64_t, int, int>, int> made_;
};

}  // namespace

Signature Signature::declared(const Graph& graph, int channels) {
  Signature signature;
  for (const Port& input : graph.inputs)
    signature.inputs.push_back({*input.dtype, input.channels != 0 ? input.channels : channels});
  for (const Port& output : graph.outputs) {
    if (output.dtype) signature.outputs.push_back(*output.dtype);
  }
  return signature;
}

Signature Signature::parse(const std::string& text) {
  Signature signature;
  std::istringstream words(text);
  for (std::string word; words >> word && word != "to";)
    signature.inputs.push_back(
        {value_named<DType>(word.substr(0, word.find('x')), "a type"), word.back() - '0'});
  for (std::string word; words >> word;) signature.outputs.push_back(value_named<DType>(word, "a type"));
  return signature;
}

std::string Signature::describe() const {
  std::string text;
  for (const Input& input : inputs) text += fmt::format("{}x{} ", name_of(input.dtype), input.channels);
  text += "to";
  for (const DType output : outputs) text += fmt::format(" {}", name_of(output));
  return text;
}

Lowered lower(const Graph& graph, const std::vector<Signature::Input>& inputs) {
  check_inputs(graph, inputs);
  return Lowering(graph, inputs).result;
}

}  // namespace halokit::pipelines
