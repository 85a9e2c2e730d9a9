#include "flags.h"

#include <cmath>
#include <sstream>

namespace halokit::app {
namespace {

/// "WxH", or "N" for a square if that is allowed.
Shape parse_sides(const std::string& text, const std::string& flag, bool allows_square) {
  std::istringstream stream(text);
  Shape sides;
  char times = 'x';
  stream >> sides.columns;
  sides.rows = sides.columns;
  if (!allows_square || !stream.eof()) stream >> times >> sides.rows;
  if (stream.fail() || !stream.eof() || (times != 'x' && times != 'X') || sides.columns < 1 ||
      sides.rows < 1) {
    throw CLI::ValidationError(
        flag, fmt::format("'{}' is not {}", text,
                          allows_square ? "N or WxH, such as 32 or 48x24" : "WxH, such as 1920x1080"));
  }
  return sides;
}

/// Adds the flag for each type of option.
struct FlagAdder {
  CLI::App& parser;
  std::string flag;
  std::string help;

  template <class Value>
  [[nodiscard]] std::string with_default(const Value& value) const {
    return fmt::format("{} (default: {})", help, value);
  }

  CLI::Option* operator()(bool* field) const {
    return parser.add_flag(*field ? flag + ",!--no" + flag.substr(1) : flag, *field, help);
  }
  template <class Number>
  CLI::Option* operator()(Number* field) const {
    return parser.add_option(flag, *field, with_default(*field));
  }
  template <class Number>
  CLI::Option* operator()(std::optional<Number>* field) const {
    return parser.add_option(flag, *field, help);
  }
  CLI::Option* operator()(Offset* field) const {
    using Pair = std::array<std::int64_t, 2>;
    const auto assign = [field](const Pair& at) { *field = {at[0], at[1]}; };
    return parser
        .add_option_function<Pair>(flag, assign, with_default(fmt::format("{},{}", field->x, field->y)))
        ->delimiter(',')
        ->type_name("X,Y");
  }
  CLI::Option* operator()(std::optional<Point>* field) const {
    using Pair = std::array<double, 2>;
    const auto assign = [field](const Pair& at) { *field = Point{at[0], at[1]}; };
    return parser.add_option_function<Pair>(flag, assign, help)->delimiter(',')->type_name("X,Y");
  }
  CLI::Option* operator()(std::vector<Shape>* field) const {
    const auto assign = [field, name = flag](const std::vector<std::string>& sizes) {
      field->clear();
      for (const std::string& size : sizes) field->push_back(parse_sides(size, name, true));
    };
    std::vector<std::string> sizes;
    for (const Shape& size : *field) sizes.push_back(fmt::format("{}x{}", size.columns, size.rows));
    return parser
        .add_option_function<std::vector<std::string>>(flag, assign,
                                                       with_default(fmt::to_string(fmt::join(sizes, ","))))
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("N|WxH,..");
  }
  template <class Number>
  CLI::Option* operator()(std::vector<Number>* field) const {
    const bool required = field->empty();
    return parser
        .add_option(flag, *field, required ? help : with_default(fmt::to_string(fmt::join(*field, ","))))
        ->required(required)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("N[,N]");
  }
  CLI::Option* operator()(AxisSizes sizes) const {
    const auto assign = [sizes, name = flag](const std::string& text) {
      const Shape sides = parse_sides(text, name, true);
      *sizes.field = {sides.rows, sides.columns};
    };
    return parser.add_option_function<std::string>(flag, assign, help)
        ->required(sizes.field->empty())
        ->type_name("N|WxH");
  }
  CLI::Option* operator()(Spacing spacing) const {
    const auto assign = [spacing, name = flag](const std::string& text) {
      const Shape sides = parse_sides(text, name, true);
      *spacing.field = {sides.columns, sides.rows};
    };
    return parser.add_option_function<std::string>(flag, assign, help)->type_name("N|WxH");
  }
  CLI::Option* operator()(const EnumField& choice) const {
    const auto assign = [choice, name = flag](const std::string& text) { choice.set(text, name); };
    return parser.add_option_function<std::string>(flag, assign, with_default(choice.get()))
        ->check(CLI::IsMember(std::vector<std::string>(choice.names().begin(), choice.names().end())))
        ->type_name("");
  }
};

}  // namespace

CLI::Option* add_flag_for(CLI::App& parser, const Option& option) {
  return std::visit(FlagAdder{parser, "--" + with_dashes(option.name), option.help}, option.field);
}

CLI::Validator positive_number() {
  const auto check = [](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return std::string(value > 0 && std::isfinite(value) ? "" : "it must be a positive number");
  };
  return {check, ""};
}

Shape parse_size(const std::string& text, const std::string& flag) { return parse_sides(text, flag, false); }

}  // namespace halokit::app
