#pragma once

#include "ops/pipeline/text/graph.h"

namespace halokit::pipelines {

/// Adds the nodes of operators and functions to a graph, with their types. Constants are folded.
class Expressions {
 public:
  Expressions(Graph& graph, Place place) : graph_(graph), place_(place) {}

  int add(Node node);
  int constant(double value, bool wide = false);
  int apply(Op op, std::vector<int> operands);
  /// `node` in float64, or else in float32.
  int as_type(int node, bool wide);
  /// As a sample of that type holds it.
  int as_sample(int node, DType dtype);
  /// A function that is no filter.
  int call(std::string_view name, const std::vector<int>& arguments);
  int filter(const FilterCall& call, int image, int fill, const std::vector<int>& maps);
  int channel(int image, double index);

  /// Throws for a number that only the whole image decides.
  void check_not_total(int node) const;

 private:
  [[nodiscard]] const Node& at(int node) const { return graph_.nodes[node]; }
  /// These two know only the forms in which a result is rounded and clipped before a cast. NaN passes both.
  [[nodiscard]] bool is_whole(int node) const;
  [[nodiscard]] bool is_within(int node, double low, double high) const;
  void check_image(int node, std::string_view function) const;
  int power(int base, int exponent);
  int reduce(std::string_view name, int image);
  int stack(std::vector<int> parts);

  Graph& graph_;
  Place place_;
};

}  // namespace halokit::pipelines
