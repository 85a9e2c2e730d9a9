#include "explore/problem.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/measure.h"
#include "core/views.h"
#include "explore/emit/library.h"
#include "explore/log.h"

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

std::unique_ptr<Problem> Problem::from(Json description, Target target) {
  std::unique_ptr<Problem> problem = from(description);
  if (!problem->asked_dtype_) return problem;
  try {
    static_cast<void>(problem->shipped(target));
    return problem;
  } catch (const Error&) {
    description["converts"] = true;
    return from(description);
  }
}

Problem::Problem(Json description)
    : description_(std::move(description)),
      shape_{description_.at("size").at(1), description_.at("size").at(0), description_.value("channels", 1)},
      dtype_(value_named<DType>(description_.value("dtype", "float32"), "the type")) {
  check_shape(shape_, "problem");
  if (description_.contains("out-dtype"))
    asked_dtype_ = value_named<DType>(description_.value("out-dtype", ""), "the output's type");
}

std::vector<Function> Problem::functions(const Json& candidate, Target /*target*/, bool with_general) const {
  const Function general{"specialized_general", candidate.at("algorithm"), kernel_dtype(),
                         candidate.at("knobs")};
  const std::string bindings = "words=" + candidate.value("bindings", "");
  std::vector<Function> functions;
  if (candidate.at("kind") != "specialized" || with_general) functions.push_back(general);
  if (candidate.at("kind") == "specialized") {
    functions.push_back({"specialized_exact",
                         general.algorithm,
                         general.dtype,
                         general.knobs,
                         {bindings, "coefficients=" + candidate.value("coefficients", "")}});
  } else {
    functions.front().words = {bindings};
    // A kernel that is only timed compiles a third sooner without the loops for other types of samples.
    if (!with_general && has_knobs(candidate) && reads_any_type())
      functions.front().bind("sample_type", {static_cast<int>(dtype_)});
  }
  return functions;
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
      } else if constexpr (std::is_same_v<Field, Fills>) {
        given->get_to(*field.field);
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

Emission Problem::image_emission(const std::string& formula, const std::string& out_shape,
                                 std::string call) const {
  const Emission::Parameter width{"int64_t", "width"}, height{"int64_t", "height"};
  return {fmt::format("{}.\n *\n * `in` has `height` rows of `width` pixels of {} channel{}.", formula,
                      channels(), channels() == 1 ? "" : "s"),
          {{fmt::format("const {}*", c_type(dtype_)), "in"},
           width,
           height,
           {"int64_t", "in_stride"},
           {c_type(out_dtype()) + "*", "out"},
           {"int64_t", "out_stride"}},
          {width, height},
          fmt::format("const Shape shape = run.shape(\"in\", {{height, width, {}}});\nconst Shape out_shape "
                      "= run.ok() ? {} : shape;\n",
                      channels(), out_shape),
          "const View input = run.image(\"in\", in, shape, in_stride, memory), output = run.image(\"out\", "
          "out, out_shape, out_stride, memory);\n",
          std::move(call)};
}

void Problem::add_parameter(Emission& emission, const Emission::Parameter& parameter) {
  emission.parameters.insert(emission.parameters.end() - 2, parameter);
}

void Problem::add_coefficients(Emission& emission, const char* name, const Array& values) const {
  const Shape shape = values.shape();
  const std::span numbers(static_cast<const double*>(values.data()), shape.samples());
  emission.example = fmt::format("static const double {}[] = {{{:a}}};\n", name, fmt::join(numbers, ", "));
  if (!takes_arguments()) {
    emission.call.insert(0, emission.example);
    return;
  }
  add_parameter(emission, {"const double*", name});
  emission.comment += fmt::format(" `{}` has {} rows of {}, on the host.", name, shape.rows, shape.columns);
  emission.setup += fmt::format("run.check_finite(\"{0}\", {0}, {1});\n", name, shape.samples());
}

}  // namespace halokit::explore
