#include "problem_options.h"

#include <cmath>
#include <random>

#include "command.h"
#include "core/views.h"
#include "files/notes.h"
#include "load_kernel.h"
#include "ops/pipeline/program.h"
#include "pipeline_options.h"
#include "template_list.h"

namespace halokit::app {
namespace {

using explore::Json;

Json rows_of(const Array& values, const char* what) {
  if (values.shape().channels != 1) fail("the {} must have one channel", what);
  std::vector<double> flat(values.shape().samples());
  copy(values.view(), view(flat.data(), values.shape()));
  if (!std::all_of(flat.begin(), flat.end(), [](double value) { return std::isfinite(value); })) {
    fail("the {} must be finite", what);
  }
  Json rows;
  for (auto row = flat.begin(); row != flat.end(); row += values.shape().columns)
    rows.push_back(std::vector(row, row + values.shape().columns));
  return rows;
}

/// For "random:WxH".
std::optional<Array> random_taps(const std::string& text, bool are_small = false) {
  if (!text.starts_with("random:")) return std::nullopt;
  const std::string size = text.substr(text.find(':') + 1);
  const Shape shape =
      parse_size(size.find_first_of("xX") == std::string::npos ? size + "x1" : size, "random:");
  constexpr std::int64_t most = 1 << 20;
  if (shape.rows > most / shape.columns) fail("{} has more than {} taps", text, most);
  Array taps(shape, DType::float64);
  const double scale = are_small ? static_cast<double>(shape.samples()) : 1;
  std::minstd_rand engine;
  std::generate_n(static_cast<double*>(taps.data()), shape.samples(),
                  [&] { return static_cast<double>(1 + engine() % 1024) / 1024 / scale; });
  return taps;
}

}  // namespace

template <class Value>
CLI::Option* ProblemOptions::add(const std::string& name, const std::string& operations,
                                 const std::string& help) {
  operations_[name] = operations;
  return parser_
      .add_option_function<Value>(
          "--" + name, [this, name](const Value& value) { given_[name] = value; },
          operations.empty() ? help : operations + ": " + help)
      ->group("Problem");
}

void ProblemOptions::add_flag(const std::string& name, const std::string& operations,
                              const std::string& help) {
  operations_[name] = operations;
  parser_
      .add_flag_callback(
          "--" + name, [this, name] { given_[name] = true; }, operations + ": " + help)
      ->group("Problem");
}

template <class Options>
void ProblemOptions::add_declared(const std::string& operation,
                                  std::initializer_list<std::string_view> names) {
  Options defaults;
  for (const Option& option : options_of(defaults)) {
    if (std::find(names.begin(), names.end(), option.name) == names.end()) continue;
    const std::string name = with_dashes(option.name);
    if (operations_.contains(name)) {
      parser_.get_option("--" + name)
          ->description((operations_[name] += ", " + operation) + ": " + option.help);
    } else if (std::holds_alternative<bool*>(option.field)) {
      add_flag(name, operation, option.help);
    } else if (std::holds_alternative<double*>(option.field) || std::holds_alternative<Fills>(option.field)) {
      add<double>(name, operation, option.help)->check(CLI::Range(-1e300, 1e300));
    } else if (std::holds_alternative<EnumField>(option.field)) {
      add<std::string>(name, operation, option.help);
    } else {
      add<std::int64_t>(name, operation, option.help);
    }
  }
}

void ProblemOptions::add_size(const std::string& name, const std::string& operations,
                              const std::string& help) {
  add<std::string>(name, operations, help)->type_name("WxH")->each([name](const std::string& text) {
    parse_size(text, "--" + name);
  });
}

ProblemOptions::ProblemOptions(CLI::App& parser) : parser_(parser) {
  parser.add_option("ALGORITHM", operation_, "The subcommand; corr2 is track with --search, and else match")
      ->check(CLI::IsMember({"convolve", "gaussian", "rotate", "stencil", "reconstruct", "fir", "match",
                             "track", "corr2", "pipeline"}));
  parser.add_option("FILE", pipeline_, "For pipeline: its text")->type_name("");
  add_set_option(parser, parameters_)->group("Problem");
  add<std::string>("signature", "pipeline", "")->group("");
  add_size("size", "", "Of the image; for fir, samples x channels");
  add<std::string>("dtype", "", "The input's type (default: float32)");
  add<int>("channels", "convolve, gaussian, rotate, stencil, reconstruct, pipeline", "interleaved channels");
  add<std::string>("kernel", "convolve", "a name, a file or random:WxH");
  add<std::string>("out-dtype", "convolve, gaussian, rotate, stencil, reconstruct, fir, match",
                   "the output's type");
  add_flag("arguments", "convolve, rotate, stencil, fir",
           "the taps, the angle or the weights are only an example, and an emitted function takes its own");
  add_flag("correlate", "convolve", "do not flip the kernel");
  add_declared<ConvolveOptions>("convolve", {"mode", "border", "fill", "method"});
  add<double>("sigma", "gaussian", "in pixels, for both axes");
  add_declared<nd::GaussianOptions>("gaussian", {"border", "fill"});
  add<double>("angle", "rotate", "degrees")->check(CLI::Range(-1e300, 1e300));
  add_declared<RotateOptions>("rotate", {"interpolation", "expand", "fill"});
  add<std::string>("weights", "stencil", "a file of 3x3");
  add_declared<StencilOptions>("stencil", {"border"});
  add<std::int64_t>("iterations", "stencil, reconstruct", "steps (default: 120)")->check(CLI::PositiveNumber);
  add<std::string>("taps", "fir", "a file, a design or random:N");
  add<std::int64_t>("length", "fir", "designed taps");
  add<double>("rate", "fir", "samples a second, for a design");
  add_declared<FirOptions>("fir", {"method", "decimate", "zero_phase", "bank"});
  add_flag("interleaved", "fir", "channels lie side by side in memory");
  add_size("template", "match, track", "the size of the templates");
  add<int>("count", "match, track", "how many there are")->check(CLI::Range(1, 1 << 16));
  add<std::array<int, 4>>("box", "track", "one template of that size")->delimiter(',')->type_name("X,Y,W,H");
  add<std::string>("templates", "track", "a list of file,x,y, all of one size");
  add<std::array<int, 2>>("search", "track", "pixels each way")
      ->delimiter(',')
      ->type_name("DX,DY")
      ->check(CLI::Range(0, 4095));
}

Json ProblemOptions::describe(const io::ReadLimits& limits) const {
  if (operation_.empty()) throw CLI::RequiredError("ALGORITHM");
  const std::string operation = operation_ != "corr2"       ? operation_
                                : given_.contains("search") ? "track"
                                                            : "match";
  for (const auto& [name, operations] : operations_) {
    if (given_.contains(name) && !operations.empty() && operations.find(operation) == std::string::npos) {
      throw CLI::ValidationError(fmt::format("--{} is for {}, not {}", name, operations, operation));
    }
  }
  Json problem = given_;
  problem["operation"] = operation;
  problem["dtype"] = problem.value("dtype", "float32");
  problem["size"] = problem.value("size", operation == "fir" ? "250000x8" : "1024x1024");
  for (const char* name : {"size", "template"}) {
    if (!problem.contains(name)) continue;
    const Shape shape = parse_size(problem[name], name);
    problem[name] = {shape.columns, shape.rows};
  }
  const auto required = [&](const char* name) -> Json& {
    if (!problem.contains(name)) throw CLI::RequiredError(std::string("--") + name);
    return problem[name];
  };

  if (operation != "pipeline" && (!pipeline_.empty() || !parameters_.empty()))
    throw CLI::ValidationError(fmt::format("a FILE and --set are for pipeline, not {}", operation));
  if (operation == "pipeline") {
    if (pipeline_.empty()) throw CLI::RequiredError("FILE");
    if (given_.contains("dtype"))
      throw CLI::ValidationError("--dtype is not for pipeline, whose text declares its types");
    problem["text"] = read_pipeline(pipeline_).program().text;
    problem["set"] = parameters_;
  } else if (operation == "convolve") {
    const std::string name = required("kernel");
    // Taps that sum to far more than 1 would saturate every integer, and leave nothing to check.
    const std::optional<Array> drawn =
        random_taps(name, problem.value("out-dtype", "float").find("int") != std::string::npos);
    problem["kernel"] =
        drawn ? rows_of(*drawn, "kernel")
              : rows_of(load_kernel(name, [&](const auto& path) { return read_numbers(path, limits); }),
                        "kernel");
  } else if (operation == "gaussian") {
    required("sigma");
  } else if (operation == "rotate") {
    required("angle");
  } else if (operation == "stencil") {
    problem["weights"] =
        rows_of(read_numbers(required("weights").get<std::string>(), limits).pixels, "weights");
  } else if (operation == "fir") {
    TapsOption taps{required("taps"), {}, {}};
    if (problem.contains("length")) taps.length = problem["length"].dump();
    if (problem.contains("rate")) taps.rate = problem["rate"];
    const std::optional<Array> drawn = random_taps(taps.text);
    problem["taps"] = drawn ? rows_of(*drawn, "taps") : rows_of(taps.load(limits), "taps");
  } else if (operation != "reconstruct") {
    describe_templates(problem, limits);
    const std::array<std::int64_t, 2> side = required("template");
    if (operation == "track") {
      const std::array<std::int64_t, 2> search = required("search");
      problem["size"] = {side[0] + 2 * search[0], side[1] + 2 * search[1]};
    }
  }
  for (const char* name : {"length", "rate", "box", "templates", "search"}) problem.erase(name);
  return problem;
}

// A tracker lays its templates over each other by their targets, and the kernel sees the rectangle that they
// cover.
void ProblemOptions::describe_templates(Json& problem, const io::ReadLimits& limits) const {
  if (given_.contains("box")) problem["template"] = {given_["box"][2], given_["box"][3]};
  if (!given_.contains("templates")) return;
  const std::vector<ListedTemplate> listed = read_template_list(given_["templates"].get<std::string>());
  const Shape shape = io::read_image(listed.front().file, limits).pixels.shape();
  const auto spread = [&](double Point::*axis) {
    const auto [low, high] =
        std::minmax_element(listed.begin(), listed.end(),
                            [&](const auto& a, const auto& b) { return a.target.*axis < b.target.*axis; });
    return static_cast<std::int64_t>(std::floor(high->target.*axis + 0.5) -
                                     std::floor(low->target.*axis + 0.5));
  };
  for (const ListedTemplate& one : listed) {
    if (io::read_image(one.file, limits).pixels.shape() != shape) {
      fail("the templates differ in size; `halokit track --specialize` takes each size in turn");
    }
  }
  problem["template"] = {shape.columns + spread(&Point::x), shape.rows + spread(&Point::y)};
  problem["count"] = listed.size();
}

}  // namespace halokit::app
