#include "explore/problem.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/measure.h"
#include "core/views.h"

namespace halokit::explore {

std::unique_ptr<Problem> Problem::from(const Json& description) {
  const std::map<std::string, ProblemMaker*> makers{
      {"convolve", convolve_problem},   {"rotate", rotate_problem},     {"stencil", stencil_problem},
      {"reconstruct", stencil_problem}, {"fir", fir_problem},           {"match", match_problem},
      {"track", match_problem},         {"gaussian", gaussian_problem}, {"pipeline", pipeline_problem}};
  const std::string name = description.at("operation");
  if (!makers.contains(name)) fail("there is no operation {:?} to explore", name);
  return makers.at(name)(description);
}

Problem::Problem(Json description)
    : description_(std::move(description)),
      shape_{description_.at("size").at(1), description_.at("size").at(0), description_.value("channels", 1)},
      dtype_(value_named<DType>(description_.value("dtype", "float32"), "the type")) {
  check_shape(shape_, "problem");
}

Workload Problem::prepare(Memory memory, bool in_float64) const {
  const auto turn = [this](const View& view) { return is_column_major() ? transposed(view) : view; };
  const auto stored = [&](Shape shape) { return turn({.shape = shape, .strides = {}}).shape; };
  auto in = std::make_shared<Array>(bench::random_array(stored(shape_), dtype_, memory));
  if (in_float64) {
    const auto given = std::exchange(in, std::make_shared<Array>(stored(shape_), DType::float64, memory));
    copy(given->view(), in->view());
  }
  const auto out =
      std::make_shared<Array>(stored(out_shape()), in_float64 ? DType::float64 : out_dtype(), memory);
  const auto call = [=, this](const Execution& execution) {
    run(turn(in->view()), turn(out->view()), execution);
  };
  const auto result = [=](const Execution& execution) {
    // An output that a kernel skips must not keep the last kernel's value.
    const float unlikely = 77;
    Array seed({1, 1}, DType::float32, memory);
    copy(view(&unlikely, {1, 1}), seed.view());
    copy({seed.data(), seed.dtype(), out->shape(), {}, memory}, out->view());
    call(execution);
    Array on_host(out->shape(), out->dtype());
    copy(out->view(), on_host.view());
    return on_host;
  };
  return {call, result};
}

void Problem::assign(const OptionList& options) const {
  for (const Option& option : options) {
    const auto given = description_.find(with_dashes(option.name));
    if (given == description_.end()) continue;
    const auto set = [&]<class Field>(const Field& field) {
      if constexpr (std::is_same_v<Field, EnumField>) {
        field.set(given->get<std::string>(), option.name);
      } else if constexpr (std::is_arithmetic_v<std::remove_pointer_t<Field>>) {
        given->get_to(*field);
      } else {
        fail("a problem cannot have the option {}", option.name);
      }
    };
    std::visit(set, option.field);
  }
}

Array Problem::matrix(const char* field) const {
  const std::vector<std::vector<double>> rows = description_.at(field);
  Array values({std::ssize(rows), std::ssize(rows.at(0))}, DType::float64);
  auto* next = static_cast<double*>(values.data());
  for (const std::vector<double>& row : rows) {
    if (row.size() != rows.front().size()) fail("the rows of the {} differ in length", field);
    next = std::copy(row.begin(), row.end(), next);
  }
  return values;
}

std::string Problem::declare(const char* name, const Array& values) {
  const auto* const first = static_cast<const double*>(values.data());
  return fmt::format(
      "static const double {0}_values[] = {{{1:.17e}}};\nconst ConstView {0} = view({0}_values, {{{2}, "
      "{3}}});\n",
      name, fmt::join(first, first + values.shape().samples(), ", "), values.shape().rows,
      values.shape().columns);
}

}  // namespace halokit::explore
