#include "ops/pipeline/text/expression_parser.h"

#include <cmath>
#include <numbers>

#include "ops/names.h"

namespace halokit::pipelines {
namespace {

struct Operator {
  std::string_view text;
  int level;  ///< A higher one binds more tightly.
  Op op;
  bool swaps = false;
};

constexpr int comparison_level = 2;
constexpr int sign_level = 5;
constexpr std::array<Operator, 14> operators{{{"or", 0, Op::logical_or},
                                              {"and", 1, Op::logical_and},
                                              {"<", 2, Op::less},
                                              {"<=", 2, Op::less_equal},
                                              {">", 2, Op::less, true},
                                              {">=", 2, Op::less_equal, true},
                                              {"==", 2, Op::equal},
                                              {"!=", 2, Op::not_equal},
                                              {"+", 3, Op::add},
                                              {"-", 3, Op::subtract},
                                              {"*", 4, Op::multiply},
                                              {"/", 4, Op::divide},
                                              {"%", 4, Op::mod},
                                              {"**", 6, Op::power}}};

/// In the order of `FilterCall::Kind`.
constexpr auto filter_names =
    name_list("convolve", "correlate", "shift", "rotate", "warp_affine", "warp_perspective", "remap",
              "gaussian", "box", "minimum", "median", "maximum");
constexpr auto filter_arguments = name_list("kernel", "kernel", "offset", "angle", "matrix", "matrix", "x",
                                            "sigma", "size", "size", "size", "size");

}  // namespace

template <class Item>
void ExpressionParser::list(std::string_view closing, const Item& item) {
  while (!tokens_.take_if(closing)) {
    item();
    if (!tokens_.take_if(",") && !tokens_.sees(closing))
      tokens_.fail_expecting(fmt::format("',' or '{}'", closing));
  }
}

int ExpressionParser::binary(int level) {
  if (++depth_ > max_nesting)
    fail_at(tokens_.peek().place, "this is nested over the limit of {} deep", max_nesting);
  int left = operand();
  bool compared = false;
  while (true) {
    const auto* const found =
        std::ranges::find_if(operators, [&](const Operator& one) { return tokens_.sees(one.text); });
    if (found == operators.end() || found->level < level) break;
    const Place place = tokens_.take().place;
    if (found->level == comparison_level && compared)
      fail_at(place, "comparisons do not chain; join them with 'and'");
    compared = found->level == comparison_level;
    const int right = binary(found->op == Op::power ? found->level : found->level + 1);
    left = Expressions(graph_, place)
               .apply(found->op, found->swaps ? std::vector{right, left} : std::vector{left, right});
  }
  --depth_;
  return left;
}

int ExpressionParser::operand() {
  Expressions here(graph_, tokens_.peek().place);
  if (tokens_.take_if("not")) return here.apply(Op::logical_not, {binary(comparison_level)});
  if (tokens_.take_if("-")) return here.apply(Op::negate, {binary(sign_level)});
  if (tokens_.take_if("+")) return binary(sign_level);
  int node = primary();
  while (tokens_.sees("[")) {
    const Place place = tokens_.take().place;
    node = Expressions(graph_, place).channel(node, number("a channel"));
    tokens_.expect("]");
  }
  return node;
}

int ExpressionParser::primary() {
  const Place place = tokens_.peek().place;
  Expressions here(graph_, place);
  if (tokens_.peek().kind == Token::number) return here.constant(tokens_.take().value);
  if (tokens_.take_if("(")) {
    const int inner = expression();
    tokens_.expect(")");
    return inner;
  }
  const std::string_view name = tokens_.expect(Token::name, "a number, a name or '('").text;
  if (tokens_.take_if("(")) {
    if (const auto* const kind = std::ranges::find(filter_names, name); kind != filter_names.end())
      return filter(static_cast<FilterCall::Kind>(kind - filter_names.begin()), place);
    std::vector<int> arguments;
    list(")", [&] { arguments.push_back(expression()); });
    return here.call(name, arguments);
  }
  if (const auto named = names_.find(name); named != names_.end()) return named->second;
  if (name == "pi") return here.constant(std::numbers::pi);
  if (name == "inf" || name == "nan") return here.constant(name == "inf" ? INFINITY : NAN);
  fail_at(place, "{} is not defined", name);
}

double ExpressionParser::number(std::string_view what) {
  const Place place = tokens_.peek().place;
  const std::size_t before = graph_.nodes.size();
  const Node node = graph_.nodes[expression()];
  if (node.rank != Node::fixed)
    fail_at(place, "{} is compiled in, so it cannot depend on a parameter or an image", what);
  // The taps of a kernel do not count as operations.
  graph_.nodes.resize(before);
  return node.value;
}

std::vector<double> ExpressionParser::numbers(std::string_view what) {
  if (!tokens_.take_if("[")) return {number(what)};
  std::vector<double> values;
  list("]", [&] { values.push_back(number(what)); });
  return values;
}

int ExpressionParser::filter(FilterCall::Kind kind, Place place) {
  FilterCall call{.kind = kind, .border = kind >= FilterCall::gaussian ? Border::reflect : Border::constant};
  const std::string what = fmt::format("the {}", filter_arguments.at(kind));
  const int image = expression();
  if (!tokens_.take_if(",")) tokens_.fail_expecting("',' and " + what);
  if (tokens_.sees(filter_arguments.at(kind)) && tokens_.sees("=", 1)) {
    tokens_.take();
    tokens_.take();
  }
  const bool has_kernel = kind == FilterCall::convolve || kind == FilterCall::correlate;
  const bool has_matrix = kind == FilterCall::warp_affine || kind == FilterCall::warp_perspective;
  std::vector<int> maps;
  if (kind == FilterCall::remap) {
    maps.push_back(expression());
    if (!tokens_.take_if(",")) tokens_.fail_expecting("',' and the y");
    maps.push_back(expression());
  } else if (has_kernel && tokens_.peek().kind == Token::string) {
    call.name = tokens_.take().text;
  } else if ((has_kernel || has_matrix || kind >= FilterCall::minimum) && tokens_.sees("[", 1) &&
             tokens_.take_if("[")) {
    call.has_footprint = kind >= FilterCall::minimum;
    list("]", [&] { call.numbers.push_back(numbers(what)); });
  } else {
    call.numbers = {numbers(what)};
  }
  int fill = Expressions(graph_, place).constant(0);
  if (!tokens_.take_if(",") && !tokens_.sees(")")) tokens_.fail_expecting("',' or ')'");
  list(")", [&] { option(call, fill); });
  return Expressions(graph_, place).filter(call, image, fill, maps);
}

template <class Enum>
Enum ExpressionParser::choice() {
  const auto* const found = std::ranges::find(names_of<Enum>, tokens_.peek().text);
  if (found == names_of<Enum>.end())
    tokens_.fail_expecting(fmt::format("one of {}", fmt::join(names_of<Enum>, ", ")));
  tokens_.take();
  return static_cast<Enum>(found - names_of<Enum>.begin());
}

void ExpressionParser::option(FilterCall& call, int& fill) {
  const Token& name = tokens_.expect(Token::name, "an option, such as border=reflect");
  tokens_.expect("=");
  const bool is_gaussian = call.kind == FilterCall::gaussian;
  if (name.text == "fill") {
    fill = expression();
  } else if (name.text == "border") {
    call.border = choice<Border>();
  } else if (name.text == "nan" && call.kind >= FilterCall::minimum) {
    call.nan = choice<NanPolicy>();
  } else if (name.text == "order" && is_gaussian) {
    call.order = numbers("the order");
  } else if (name.text == "truncate" && is_gaussian) {
    call.truncate = number("truncate");
  } else if (name.text == "interpolation" && call.is_warp()) {
    call.interpolation = choice<Interpolation>();
  } else if (name.text == "center" && call.kind == FilterCall::rotate) {
    call.center = numbers("the center");
  } else if (name.text == "origin" && call.kind <= FilterCall::correlate) {
    call.origin = numbers("the origin");
  } else {
    fail_at(name.place, "{} has no option {}", filter_names.at(call.kind), name.text);
  }
}

}  // namespace halokit::pipelines
