#include <cmath>
#include <set>

#include "core/names.h"
#include "ops/pipeline/text/expression_parser.h"

namespace halokit::pipelines {
namespace {

constexpr double format_version = 1;
constexpr auto keywords = name_list("input", "param", "output", "repeat", "end", "and", "or", "not");

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(text) {}

  Graph read() {
    header();
    while (tokens_.peek().kind != Token::text_end) statement();
    const Place end = tokens_.peek().place;
    if (graph_.inputs.empty()) fail_at(end, "the pipeline has no input");
    if (graph_.outputs.empty()) fail_at(end, "the pipeline has no output");
    return std::move(graph_);
  }

 private:
  Expressions at(const Token& token) { return {graph_, token.place}; }
  ExpressionParser expressions() { return {tokens_, graph_, names_}; }
  void end_line() { tokens_.expect(Token::line_end, "the end of the line"); }

  void header() {
    if (!tokens_.take_if("halokit") || !tokens_.take_if("pipeline"))
      fail_at(tokens_.peek().place, "a pipeline starts with the line 'halokit pipeline {}'", format_version);
    const Token& version = tokens_.expect(Token::number, "the version of the format");
    if (version.value != format_version)
      fail_at(version.place, "it has format version {}, but only {} is known", version.value, format_version);
    end_line();
  }

  const Token& new_name() {
    const Token& name = tokens_.expect(Token::name, "a name");
    if (std::ranges::count(keywords, name.text) > 0)
      fail_at(name.place, "'{}' cannot stand here, or be a name", name.text);
    return name;
  }

  /// Inputs, parameters and outputs are told apart by their names.
  const Token& declared_name(std::size_t earlier, std::size_t most, std::string_view kind) {
    const Token& name = new_name();
    if (earlier >= most) fail_at(name.place, "a pipeline has at most {} {}", most, kind);
    if (!declared_.insert(name.text).second) fail_at(name.place, "{} is declared twice", name.text);
    return name;
  }

  DType type() {
    const auto* const found = std::ranges::find(names_of<DType>, tokens_.peek().text);
    if (found == names_of<DType>.end())
      tokens_.fail_expecting(fmt::format("one of {}", fmt::join(names_of<DType>, ", ")));
    tokens_.take();
    return static_cast<DType>(found - names_of<DType>.begin());
  }

  void statement() {
    if (tokens_.take_if("input")) {
      input();
    } else if (tokens_.take_if("param")) {
      parameter();
    } else if (tokens_.take_if("output")) {
      output();
    } else if (tokens_.sees("repeat")) {
      repeat();
    } else {
      assignment();
    }
    end_line();
  }

  void input() {
    const Token& name = declared_name(graph_.inputs.size(), max_ports, "inputs");
    tokens_.expect(":");
    Port port{std::string(name.text), type()};
    if (tokens_.take_if("[")) {
      const Token& count = tokens_.expect(Token::number, "the number of channels");
      if (!(count.value >= 1 && count.value <= max_channels && count.value == std::floor(count.value)))
        fail_at(count.place, "an input has 1 to {} channels, not {}", max_channels, count.value);
      port.channels = static_cast<int>(count.value);
      tokens_.expect("]");
    }
    port.nodes = {names_[name.text] = at(name).add({.kind = Node::input,
                                                    .rank = Node::image,
                                                    .wide = port.dtype == DType::float64,
                                                    .index = static_cast<int>(graph_.inputs.size())})};
    graph_.inputs.push_back(port);
  }

  void parameter() {
    const Token& name = declared_name(graph_.parameters.size(), max_parameters, "parameters");
    tokens_.expect("=");
    graph_.parameters.push_back({std::string(name.text), expressions().number("the default")});
    names_[name.text] = at(name).add({.kind = Node::parameter,
                                      .rank = Node::number,
                                      .index = static_cast<int>(graph_.parameters.size()) - 1});
  }

  void output() {
    const Token& name = declared_name(graph_.outputs.size(), max_ports, "outputs");
    Port port{std::string(name.text)};
    if (tokens_.take_if(":")) port.dtype = type();
    tokens_.expect("=");
    const int node = names_[name.text] = expressions().expression();
    const bool is_image = graph_.nodes[node].rank == Node::image;
    if (port.dtype && !is_image) fail_at(name.place, "{} is a number, and so takes no type", name.text);
    if (is_image && !port.dtype) port.dtype = graph_.nodes[node].wide ? DType::float64 : DType::float32;
    port.nodes = {node};
    graph_.outputs.push_back(port);
  }

  int assignment() {
    const Token& name = new_name();
    tokens_.expect("=");
    const int node = expressions().expression();
    return names_[name.text] = node;
  }

  /// The names that the lines up to `end` assign to, and that have a value already.
  [[nodiscard]] std::vector<std::string_view> carried_names() const {
    std::vector<std::string_view> carried;
    for (std::size_t ahead = 0; tokens_.peek(ahead).kind != Token::text_end; ++ahead) {
      if (tokens_.peek(ahead).kind != Token::line_end) continue;
      if (tokens_.sees("end", ahead + 1)) break;
      const std::string_view name = tokens_.peek(ahead + 1).text;
      if (names_.contains(name) && std::ranges::count(carried, name) == 0) carried.push_back(name);
      if (carried.size() > max_ports)
        fail_at(tokens_.peek(ahead + 1).place, "a repeat changes at most {} names", max_ports);
    }
    return carried;
  }

  void repeat() {
    const Token& keyword = tokens_.take();
    Loop loop{expressions().expression()};
    const Node count = graph_.nodes[loop.count];
    if (count.rank > Node::number) fail_at(keyword.place, "the count of a repeat cannot depend on an image");
    if (count.rank == Node::fixed) check_count(keyword.place, count.value);
    const std::vector<std::string_view> carried = carried_names();
    if (carried.empty()) fail_at(keyword.place, "this repeat changes no name that is defined before it");
    end_line();

    const auto add_parts = [&](Node::Kind kind, std::vector<int>& parts) {
      for (const std::string_view name : carried) {
        const auto part = static_cast<int>(parts.size());
        parts.push_back(names_[name] = at(keyword).add({.kind = kind,
                                                        .rank = Node::image,
                                                        .wide = graph_.nodes[loop.starts[part]].wide,
                                                        .index = static_cast<int>(graph_.loops.size()),
                                                        .part = part}));
      }
    };
    for (const std::string_view name : carried)
      at(keyword).check_not_total(loop.starts.emplace_back(names_[name]));
    const Names outside = names_;
    add_parts(Node::field, loop.fields);
    body(keyword);
    for (const std::string_view name : carried) {
      const bool wide = graph_.nodes[outside.at(name)].wide;
      if (graph_.nodes[names_[name]].wide && !wide)
        fail_at(keyword.place, "{0} starts as float32, but a step makes it float64; start from float64({0})",
                name);
      loop.nexts.push_back(at(keyword).as_type(names_[name], wide));
    }
    names_ = outside;
    add_parts(Node::repeated, loop.results);
    graph_.loops.push_back(std::move(loop));
  }

  void body(const Token& keyword) {
    while (!tokens_.take_if("end")) {
      const Token& first = tokens_.peek();
      if (first.kind == Token::text_end) fail_at(keyword.place, "this repeat has no end");
      if (tokens_.sees("repeat")) fail_at(first.place, "a repeat cannot stand inside another");
      at(first).check_not_total(assignment());
      end_line();
    }
  }

  Tokens tokens_;
  Graph graph_;
  Names names_;
  std::set<std::string_view> declared_;
};

}  // namespace

void check_count(Place place, double count) {
  if (!(count >= 0 && count <= max_repeats && count == std::floor(count)))
    fail_at(place, "the count of a repeat is a whole number from 0 to {:.0f}, not {}", max_repeats, count);
}

Graph parse(std::string_view text) { return Parser(text).read(); }

}  // namespace halokit::pipelines
