#pragma once

#include <map>

#include "ops/pipeline/text/expressions.h"
#include "ops/pipeline/text/tokens.h"

namespace halokit::pipelines {

/// The node that each name stands for.
using Names = std::map<std::string_view, int>;

/// Reads expressions, whose operators bind as Python's do.
class ExpressionParser {
 public:
  ExpressionParser(Tokens& tokens, Graph& graph, const Names& names)
      : tokens_(tokens), graph_(graph), names_(names) {}

  /// Returns its node.
  int expression() { return binary(0); }
  /// An expression of constants. `what` names it.
  double number(std::string_view what);

 private:
  int binary(int level);
  int operand();
  int primary();
  int filter(FilterCall::Kind kind, Place place);
  template <class Enum>
  Enum choice();
  void option(FilterCall& call, int& fill);
  /// A number, or a list of them.
  std::vector<double> numbers(std::string_view what);
  /// Calls `item` for each in a list, whose opening bracket has been taken.
  template <class Item>
  void list(std::string_view closing, const Item& item);

  Tokens& tokens_;
  Graph& graph_;
  const Names& names_;
  int depth_ = 0;
};

}  // namespace halokit::pipelines
