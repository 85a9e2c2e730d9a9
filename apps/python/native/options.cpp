// The Python value that stands for each type of option.

#include "request.h"

namespace halokit::python {
namespace {

/// N, or (width, height).
using Sides = std::variant<std::int64_t, std::array<std::int64_t, 2>>;

Offset sides_of(const Sides& sides) {
  if (const auto* side = std::get_if<0>(&sides)) return {*side, *side};
  return {std::get<1>(sides)[0], std::get<1>(sides)[1]};
}

struct OptionReader {
  const Request& request;
  const char* name;

  void operator()(bool* field) const { *field = static_cast<bool>(nb::bool_(request.given(name))); }
  void operator()(int* field) const { *field = request.read<int>(name, "a small integer"); }
  void operator()(std::int64_t* field) const { *field = request.read<std::int64_t>(name, "an integer"); }
  void operator()(std::uint64_t* field) const {
    *field = request.read<std::uint64_t>(name, "an integer from 0");
  }
  void operator()(double* field) const { *field = request.read<double>(name, "a number"); }
  void operator()(Origin origin) const {
    using Tuple = std::variant<std::array<std::int64_t, 2>, std::array<std::int64_t, 3>>;
    const auto assign = [&](const auto& at) {
      *origin.field = {at[0], at[1]};
      *origin.z = at.size() == 3 ? at.back() : 0;
    };
    std::visit(assign, request.read<Tuple>(name, "two integers (x, y), or three for a volume"));
  }
  /// The package has made a dense array of a footprint.
  void operator()(nd::Footprint* field) const {
    nb::ndarray<const bool, nb::c_contig, nb::device::cpu> kept;
    if (!nb::try_cast(request.given(name), kept, false)) return (*this)(&field->size);
    field->size.assign(kept.shape_ptr(), kept.shape_ptr() + kept.ndim());
    field->kept.assign(kept.data(), kept.data() + kept.size());
  }
  void operator()(Point* field) const {
    const auto [x, y] = request.read<std::array<double, 2>>(name, "two numbers (x, y)");
    *field = {x, y};
  }
  void operator()(std::array<double, 4>* field) const {
    using Ranges = std::array<std::array<double, 2>, 2>;
    const auto given = request.read<std::variant<std::array<double, 4>, Ranges>>(
        name, "the least and the most u, and then v");
    const Ranges* const ranges = std::get_if<Ranges>(&given);
    *field = ranges != nullptr
                 ? std::array{(*ranges)[0][0], (*ranges)[0][1], (*ranges)[1][0], (*ranges)[1][1]}
                 : std::get<0>(given);
  }
  void operator()(std::vector<Shape>* field) const {
    field->clear();
    for (const Sides& sides : request.read<std::vector<Sides>>(name, "a list of N or (width, height)"))
      field->push_back({sides_of(sides).y, sides_of(sides).x});
  }
  template <class Number>
  void operator()(std::vector<Number>* field) const {
    const char* const kind =
        std::integral<Number> ? "an integer, or one for each axis" : "a number, or one for each axis";
    const auto given = request.read<std::variant<std::vector<Number>, Number>>(name, kind);
    *field = given.index() == 0 ? std::get<0>(given) : std::vector{std::get<1>(given)};
  }
  void operator()(AxisSizes sizes) const { (*this)(sizes.field); }
  void operator()(Fills fills) const {
    const auto given =
        request.read<std::variant<double, std::vector<double>>>(name, "a number, or one for each channel");
    if (given.index() == 0) return fills.assign({std::get<0>(given)});
    if (std::get<1>(given).empty()) fail("{}: {} is empty", request.operation(), name);
    fills.assign(std::get<1>(given));
  }
  void operator()(Spacing spacing) const {
    if (!request.given(name).is_none()) *spacing.field = sides_of(request.read<Sides>(name, "N or (x, y)"));
  }
  void operator()(const EnumField& choice) const {
    const auto word = request.read<std::string>(name, "a string");
    as_operation(request.operation(), [&] { choice.set(word, name); });
  }
  template <class Value>
  void operator()(std::optional<Value>* field) const {
    if (request.given(name).is_none()) return field->reset();
    (*this)(&field->emplace());
  }
};

/// Gives a field's value and its annotation.
struct OptionDescriber {
  using Description = std::pair<nb::object, std::string>;

  Description operator()(const bool* field) const { return {nb::bool_(*field), "bool"}; }
  template <std::integral Integer>
  Description operator()(const Integer* field) const {
    return {nb::int_(*field), "int"};
  }
  Description operator()(const double* field) const { return {nb::float_(*field), "float"}; }
  Description operator()(Origin origin) const {
    return {nb::make_tuple(origin.field->x, origin.field->y), "Sequence[int]"};
  }
  Description operator()(const nd::Footprint* field) const {
    return {(*this)(&field->size).first, "Footprint"};
  }
  Description operator()(const Point* field) const {
    return {nb::make_tuple(field->x, field->y), "tuple[float, float]"};
  }
  Description operator()(const std::array<double, 4>* field) const {
    return {nb::cast(*field), "Sequence[float] | Sequence[Sequence[float]]"};
  }
  Description operator()(const std::vector<Shape>* field) const {
    nb::list sizes;
    for (const Shape& size : *field)
      sizes.append(
          nb::cast(size.rows == size.columns ? Sides(size.rows) : std::array{size.columns, size.rows}));
    return {nb::tuple(sizes), "int | Sequence[int | tuple[int, int]]"};
  }
  template <class Number>
  Description operator()(const std::vector<Number>* field) const {
    const nb::object required = nb::module_::import_("inspect").attr("Parameter").attr("empty");
    return {field->empty() ? required : nb::cast(field->front()),
            fmt::format("{0} | Sequence[{0}]", std::integral<Number> ? "int" : "float")};
  }
  Description operator()(AxisSizes sizes) const { return (*this)(sizes.field); }
  Description operator()(Fills fills) const { return {nb::float_(*fills.field), "float | Sequence[float]"}; }
  Description operator()(Spacing /*spacing*/) const { return {nb::none(), "int | tuple[int, int] | None"}; }
  Description operator()(const EnumField& choice) const {
    return {nb::cast(choice.get()), fmt::format("Literal['{}']", fmt::join(choice.names(), "', '"))};
  }
  template <class Value>
  Description operator()(const std::optional<Value>* field) const {
    const Value value = field->value_or(Value{});
    const auto [object, annotation] = (*this)(&value);
    return {*field ? object : nb::none(), annotation + " | None"};
  }
};

}  // namespace

void Request::assign(const OptionList& options) const {
  for (const Option& option : options) std::visit(OptionReader{*this, option.name}, option.field);
}

nb::list describe_options(const OptionList& options) {
  nb::list described;
  for (const Option& option : options) {
    const auto [value, annotation] = std::visit(OptionDescriber{}, option.field);
    described.append(nb::make_tuple(option.name, option.help, value, annotation));
  }
  return described;
}

}  // namespace halokit::python
