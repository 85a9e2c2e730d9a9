#include "flags.h"

#include <cmath>
#include <sstream>

namespace halokit::app {
namespace {

/// "N", "WxH" or "WxHxD", with `fewest` to `most` sides. The last comes first, as in an array's shape.
nd::Extents parse_extents(const std::string& text, const std::string& flag, int fewest, int most) {
  std::istringstream stream(text);
  nd::Extents sides;
  char times = 'x';
  do {
    stream >> *sides.emplace(sides.begin());
  } while (sides.front() > 0 && !stream.eof() && stream >> times && (times == 'x' || times == 'X'));
  if (stream.fail() || !stream.eof() || sides.front() < 1 || std::ssize(sides) < fewest ||
      std::ssize(sides) > most) {
    const char* const wanted = fewest == 2 ? "WxH, such as 1920x1080"
                               : most == 2 ? "N or WxH, such as 32 or 48x24"
                                           : "N or WxH, such as 5 or 5x3, or WxHxD for a volume";
    throw CLI::ValidationError(flag, fmt::format("'{}' is not {}", text, wanted));
  }
  return sides;
}

/// "WxH", or "N" for a square if that is allowed.
Shape parse_sides(const std::string& text, const std::string& flag, bool allows_square) {
  const nd::Extents sides = parse_extents(text, flag, allows_square ? 1 : 2, 2);
  return {sides.front(), sides.back()};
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
  CLI::Option* operator()(Origin origin) const {
    using Numbers = std::vector<std::int64_t>;
    const auto assign = [origin, name = flag](const Numbers& at) {
      if (at.size() > 3) throw CLI::ValidationError(name, "it takes X,Y or X,Y,Z");
      *origin.field = {at[0], at[1]};
      *origin.z = at.size() == 3 ? at[2] : 0;
    };
    return parser.add_option_function<Numbers>(flag, assign, with_default("0,0"))
        ->delimiter(',')
        ->expected(2)  // A third comes only after a comma, so that a file's name is never taken for it.
        ->take_all()
        ->allow_extra_args(false)
        ->type_name("X,Y[,Z]");
  }
  CLI::Option* operator()(std::optional<Point>* field) const {
    using Pair = std::array<double, 2>;
    const auto assign = [field](const Pair& at) { *field = Point{at[0], at[1]}; };
    return parser.add_option_function<Pair>(flag, assign, help)->delimiter(',')->type_name("X,Y");
  }
  CLI::Option* operator()(std::optional<std::array<double, 4>>* field) const {
    const auto assign = [field](const std::array<double, 4>& limits) { *field = limits; };
    return parser.add_option_function<std::array<double, 4>>(flag, assign, help)
        ->delimiter(',')
        ->type_name("U0,U1,V0,V1");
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
        ->type_name("N[,N[,N]]");
  }
  CLI::Option* operator()(Fills fills) const {
    const auto assign = [fills](const std::vector<double>& values) { fills.assign(values); };
    return parser.add_option_function<std::vector<double>>(flag, assign, with_default(*fills.field))
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("N[,N..]");
  }
  CLI::Option* operator()(AxisSizes sizes) const {
    const auto assign = [sizes, name = flag](const std::string& text) {
      *sizes.field = parse_extents(text, name, 1, 3);
    };
    return parser.add_option_function<std::string>(flag, assign, help)
        ->required(sizes.field->empty())
        ->type_name("N|WxH[xD]");
  }
  /// A file may stand for it.
  CLI::Option* operator()(nd::Footprint* field) const {
    return (*this)(AxisSizes{&field->size})->required(false);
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
