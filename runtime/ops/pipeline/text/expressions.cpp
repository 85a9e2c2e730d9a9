#include "ops/pipeline/text/expressions.h"

#include <cmath>
#include <limits>

#include "core/dtypes.h"
#include "core/names.h"
#include "ops/pipeline/text/numbers.h"

namespace halokit::pipelines {
namespace {

struct Function {
  std::string_view name;
  Op op;
  std::size_t arguments;
};

constexpr std::array<Function, 17> functions{{{"abs", Op::abs, 1},
                                              {"sqrt", Op::sqrt, 1},
                                              {"exp", Op::exp, 1},
                                              {"log", Op::log, 1},
                                              {"sin", Op::sin, 1},
                                              {"cos", Op::cos, 1},
                                              {"tanh", Op::tanh, 1},
                                              {"floor", Op::floor, 1},
                                              {"ceil", Op::ceil, 1},
                                              {"trunc", Op::trunc, 1},
                                              {"rint", Op::rint, 1},
                                              {"isnan", Op::isnan, 1},
                                              {"min", Op::min, 2},
                                              {"max", Op::max, 2},
                                              {"arctan2", Op::arctan2, 2},
                                              {"clip", Op::clip, 3},
                                              {"where", Op::where, 3}}};

/// Its reciprocal is exact, in float32 too.
bool is_power_of_two(const Node& node) {
  int exponent = 0;
  return node.rank == Node::fixed && std::frexp(node.value, &exponent) == 0.5 && std::abs(exponent) < 64;
}

bool gives_truth(Op op) {
  return op == Op::isnan || op == Op::logical_not || (op >= Op::less && op <= Op::logical_or);
}

}  // namespace

int Expressions::add(Node node) {
  if (graph_.nodes.size() >= max_nodes)
    fail_at(place_, "the pipeline is over the limit of {} operations", max_nodes);
  node.place = place_;
  return graph_.add(std::move(node));
}

int Expressions::constant(double value, bool wide) { return add({.wide = wide, .value = value}); }

void Expressions::check_not_total(int node) const {
  if (at(node).rank == Node::total)
    fail_at(place_,
            "a sum, mean, min or max of an image is final: it can go into a number, but not into an image");
}

void Expressions::check_image(int node, std::string_view function) const {
  if (at(node).rank != Node::image) fail_at(place_, "{} takes an image, not a number", function);
}

bool Expressions::is_whole(int node) const {
  const Node& own = at(node);
  if (own.rank == Node::fixed) return own.value == std::floor(own.value);
  if (own.op == Op::clip)
    return std::ranges::all_of(own.operands,
                               [&](int part) { return at(part).op != Op::clip && is_whole(part); });
  return own.op >= Op::floor && own.op <= Op::rint;
}

bool Expressions::is_within(int node, double low, double high) const {
  const Node& own = at(at(node).op == Op::trunc ? at(node).operands[0] : node);
  const auto is_limit = [&](int limit) {
    return at(limit).rank == Node::fixed && at(limit).value >= low && at(limit).value <= high;
  };
  return own.op == Op::clip && is_limit(own.operands[1]) && is_limit(own.operands[2]);
}

int Expressions::as_type(int node, bool wide) {
  const Node::Rank rank = at(node).rank;
  if (rank == Node::fixed) return constant(evaluate(Op::convert, wide, std::array{at(node).value}), wide);
  if (rank == Node::image && at(node).wide == wide) return node;
  return add({Node::pointwise, rank, wide, {node}, Op::convert});
}

int Expressions::apply(Op op, std::vector<int> operands) {
  if (op == Op::power && at(operands[1]).rank == Node::fixed && at(operands[0]).rank == Node::image) {
    const double exponent = at(operands[1]).value;
    const int base = at(operands[1]).wide ? as_type(operands[0], true) : operands[0];
    if (exponent == 0.5) return apply(Op::sqrt, {base});
    if (exponent != 0 && std::abs(exponent) <= 16 && exponent == std::floor(exponent))
      return power(base, static_cast<int>(exponent));
  }
  if (op >= Op::floor && op <= Op::rint && is_whole(operands[0])) return operands[0];
  if (op == Op::mod && at(operands[1]).rank == Node::fixed && !at(operands[1]).wide &&
      is_within(operands[0], 0, at(operands[1]).value - 1))
    return operands[0];
  if ((op == Op::divide || op == Op::mod) && at(operands[0]).rank == Node::image &&
      is_power_of_two(at(operands[1]))) {
    const int quotient =
        apply(Op::multiply, {operands[0], constant(1 / at(operands[1]).value, at(operands[1]).wide)});
    if (op == Op::divide) return quotient;
    return apply(Op::subtract,
                 {operands[0], apply(Op::multiply, {apply(Op::floor, {quotient}), operands[1]})});
  }
  // A condition keeps its own type.
  const auto numbers = std::span(operands).subspan(op == Op::where ? 1 : 0);
  const bool wide = std::ranges::any_of(numbers, [&](int node) { return at(node).wide; });
  const auto has = [&](Node::Rank rank) {
    return std::ranges::any_of(operands, [&](int node) { return at(node).rank == rank; });
  };
  const Node::Rank rank = has(Node::image)    ? Node::image
                          : has(Node::total)  ? Node::total
                          : has(Node::number) ? Node::number
                                              : Node::fixed;
  if (rank == Node::fixed) {
    std::vector<double> values(operands.size());
    std::ranges::transform(operands, values.begin(), [&](int node) { return at(node).value; });
    return constant(evaluate(op, wide, values), wide && !gives_truth(op));
  }
  if (rank == Node::image) {
    for (const int node : operands) check_not_total(node);
    for (int& node : numbers) node = at(node).wide == wide ? node : as_type(node, wide);
  }
  return add({Node::pointwise, rank, wide && !gives_truth(op), std::move(operands), op});
}

int Expressions::power(int base, int exponent) {
  if (exponent < 0) return apply(Op::divide, {constant(1), power(base, -exponent)});
  if (exponent == 1) return base;
  if (exponent % 2 != 0) return apply(Op::multiply, {power(base, exponent - 1), base});
  const int root = power(base, exponent / 2);
  return apply(Op::multiply, {root, root});
}

int Expressions::as_sample(int node, DType dtype) {
  if (is_float(dtype)) return as_type(node, dtype == DType::float64);
  return visit_dtype(dtype, [&]<class Sample>(Sample) {
    using Limits = std::numeric_limits<Sample>;
    const int limited =
        apply(Op::clip, {apply(Op::rint, {node}), constant(Limits::lowest()), constant(Limits::max())});
    return as_type(apply(Op::where, {apply(Op::isnan, {node}), constant(0), limited}), false);
  });
}

int Expressions::reduce(std::string_view name, int image) {
  check_image(image, name);
  const Op op = name == "min" ? Op::min : name == "max" ? Op::max : Op::add;
  const int total = add({Node::reduction, Node::total, at(image).wide, {image}, op});
  return name == "mean" ? apply(Op::divide, {total, add({Node::samples, Node::total, false, {image}})})
                        : total;
}

int Expressions::stack(std::vector<int> parts) {
  if (parts.empty() || parts.size() > max_channels)
    fail_at(place_, "stack takes 1 to {} channels, not {}", max_channels, parts.size());
  const bool wide = std::ranges::any_of(parts, [&](int part) { return at(part).wide; });
  for (int& part : parts) {
    check_not_total(part);
    part = as_type(part, wide);
  }
  return add({Node::stack, Node::image, wide, std::move(parts)});
}

int Expressions::channel(int image, double index) {
  check_image(image, "[]");
  if (!(index >= 0 && index < max_channels && index == std::floor(index)))
    fail_at(place_, "a channel is a whole number from 0 to {}, not {}", max_channels - 1, index);
  return add({.kind = Node::channel,
              .rank = Node::image,
              .wide = at(image).wide,
              .operands = {image},
              .part = static_cast<int>(index)});
}

int Expressions::call(std::string_view name, const std::vector<int>& arguments) {
  const auto expect = [&](std::size_t count) {
    if (arguments.size() != count)
      fail_at(place_, "{} takes {} argument{}, not {}", name, count, count == 1 ? "" : "s", arguments.size());
  };
  if (name == "stack") return stack(arguments);
  if (name == "sum" || name == "mean" || ((name == "min" || name == "max") && arguments.size() == 1)) {
    expect(1);
    return reduce(name, arguments[0]);
  }
  if (name == "hypot") {
    expect(2);
    return apply(Op::sqrt, {apply(Op::add, {power(arguments[0], 2), power(arguments[1], 2)})});
  }
  if (std::ranges::count(names_of<DType>, name) > 0) {
    expect(1);
    return as_sample(arguments[0], value_named<DType>(name, "the type"));
  }
  const auto* const function = std::ranges::find(functions, name, &Function::name);
  if (function == functions.end()) fail_at(place_, "there is no function named {}", name);
  expect(function->arguments);
  return apply(function->op, arguments);
}

int Expressions::filter(const FilterCall& call, int image, int fill, const std::vector<int>& maps) {
  check_image(image, "a filter");
  check_not_total(fill);
  if (at(fill).rank == Node::image) fail_at(place_, "fill is a number, not an image");
  const bool wide = at(image).wide;
  const bool may_miss = call.kind == FilterCall::warp_perspective || call.kind == FilterCall::remap;
  std::vector operands{image,
                       as_type(call.border == Border::constant || may_miss ? fill : constant(0), wide)};
  for (const int map : maps) check_image(operands.emplace_back(map), "remap");
  const auto index = std::ranges::find(graph_.filters, call) - graph_.filters.begin();
  if (index == std::ssize(graph_.filters)) graph_.filters.push_back(call);
  return add({.kind = Node::filter,
              .rank = Node::image,
              .wide = wide,
              .operands = operands,
              .index = static_cast<int>(index)});
}

}  // namespace halokit::pipelines
