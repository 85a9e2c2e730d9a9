#include "explore/emit/pipeline.h"
#include "bench/measure.h"
#include "exec/executor.h"
#include "explore/emit/pass.h"
#include "ops/pipeline/check.h"
#include "ops/pipeline/text/numbers.h"

namespace halokit::explore {
namespace {

/// A user's pipeline. Nothing ships for it, so the kernel with the default knobs stands in for that.
class PipelineProblem final : public Problem {
 public:
  explicit PipelineProblem(const Json& description);

  [[nodiscard]] bool is_shipped() const override { return false; }
  [[nodiscard]] std::string algorithm() const override { return "pipeline"; }
  [[nodiscard]] std::string key_prefix() const override { return "pipeline"; }
  [[nodiscard]] std::vector<VariantInfo> shipped(Target /*target*/) const override { return {{}}; }
  [[nodiscard]] Space space(Target target) const override;
  bool complete(Knobs& knobs, Target target) const override;
  [[nodiscard]] std::vector<std::string> baselines(Target target) const override {
    return target == Target::cuda ? std::vector<std::string>() : Problem::baselines(target);
  }
  std::string make_plain(Knobs& knobs, bool autoscheduled) const override;
  [[nodiscard]] Workload prepare(Memory memory, bool in_float64) const override;
  /// One for each pass, and another for its definition.
  [[nodiscard]] std::vector<Function> functions(const Json& candidate, Target target,
                                                bool with_general) const override;
  [[nodiscard]] Emission emission() const override {
    return pipeline_emission(pipeline_.program().graph, signature_, outputs());
  }
  [[nodiscard]] bool stands_alone(const Knobs& /*knobs*/, Target /*target*/) const override { return true; }
  std::string launches(Library& library, const Json& candidate) const override;

 private:
  /// For the problem's inputs.
  [[nodiscard]] std::vector<Pipeline::Port> outputs() const;
  [[nodiscard]] pipelines::Plan plan(const Knobs& knobs, Target target) const;

  Pipeline pipeline_;
  pipelines::Signature signature_;
  Pipeline::Parameters parameters_;
};

PipelineProblem::PipelineProblem(const Json& description)
    : Problem(description),
      pipeline_(description.at("text")),
      signature_(
          description.contains("signature")
              ? pipelines::Signature::parse(description.at("signature"))
              : pipelines::Signature::declared(pipeline_.program().graph, static_cast<int>(channels()))),
      parameters_(description.value("set", Pipeline::Parameters())) {
  as_operation("pipeline", [&] {
    static_cast<void>(pipeline_.program().parameter_values(parameters_));
    static_cast<void>(lower(pipeline_.program().graph, signature_.inputs));
  });
}

std::vector<Pipeline::Port> PipelineProblem::outputs() const {
  std::vector<int> given(signature_.inputs.size());
  std::ranges::transform(signature_.inputs, given.begin(), &pipelines::Signature::Input::channels);
  return pipeline_.outputs(given);
}

pipelines::Plan PipelineProblem::plan(const Knobs& knobs, Target target) const {
  return pipeline_.program().plan(signature_, target, settings_of(knobs));
}

Space PipelineProblem::space(Target target) const {
  Space space = target == Target::cuda ? Space{{"tile_width", {0, 32, 64, 128}},
                                               {"tile_height", {0, 16, 24, 32, 48, 64}},
                                               {"threads", {0, 128, 256}},
                                               {"shared_kib", {64, 96}}}
                                       : Space{{"tile_width", {0, 128, 256, 512, 1024}},
                                               {"tile_height", {0, 16, 32, 64, 128}},
                                               {"vectors", {1, 2, 4}},
                                               {"cache_kib", {160, 320, 640, 1280}}};
  space["max_halo"] = {0, 4, 8, 16, 32};
  if (!pipeline_.program().graph.loops.empty()) space["steps"] = {0, 2, 3, 4, 6, 8, 12};
  return space;
}

bool PipelineProblem::complete(Knobs& knobs, Target target) const {
  try {
    static_cast<void>(plan(knobs, target));
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::string PipelineProblem::make_plain(Knobs& knobs, bool /*autoscheduled*/) const {
  knobs = {{"steps", 1}, {"max_halo", 64}, {"cache_kib", 4096}};
  return algorithm();
}

Workload PipelineProblem::prepare(Memory memory, bool /*in_float64*/) const {
  const auto arrays = std::make_shared<std::vector<Array>>();
  std::vector<nd::ConstView> inputs;
  std::vector<nd::View> results;
  for (const auto& [type, count] : signature_.inputs)
    inputs.emplace_back(
        arrays->emplace_back(bench::random_array({shape_.rows, shape_.columns, count}, type, memory)).view());
  for (const Pipeline::Port& port : outputs()) {
    if (!port.dtype) continue;
    const Shape shape{shape_.rows, shape_.columns, port.channels};
    results.emplace_back(arrays->emplace_back(shape, signature_.outputs.at(results.size()), memory).view());
  }
  const auto check = [this](const Execution& execution) {
    const Executor executor(execution, {});
    const std::vector<double> values = pipeline_.program().parameter_values(parameters_);
    const auto compiled = pipeline_.program().compiled(executor.call(), signature_, values);
    // An autoscheduler's tiles suit the size that it was told, and need not fit in a smaller one.
    const bool is_baseline = compiled->kernel.passes.front().name != "knobs";
    return first_wrong_output(executor.call(), compiled->plan, compiled->kernel,
                              evaluate(compiled->plan.lowered.graph, values),
                              is_baseline ? std::optional(shape_) : std::nullopt);
  };
  return {.run = [this, arrays, inputs, results](
                     const Execution& execution) { pipeline_.run(inputs, results, parameters_, execution); },
          .check = check};
}

std::vector<Function> PipelineProblem::functions(const Json& candidate, Target target,
                                                 bool /*with_general*/) const {
  std::vector<Function> functions;
  for (const abi::Pass& pass : plan(candidate.at("knobs"), target).passes) {
    Function fused = pass_function(pass, candidate.at("knobs")), definition = fused;
    fused.name = fmt::format("pass_{}", functions.size() / 2);
    definition.name = fmt::format("definition_{}", functions.size() / 2);
    definition.words = {"schedule=check"};
    definition.for_baseline = true;
    functions.insert(functions.end(), {fused, definition});
  }
  // The largest start first, so that all end together.
  std::ranges::stable_sort(functions, std::greater(),
                           [](const Function& function) { return function.pass.size(); });
  return functions;
}

std::string PipelineProblem::launches(Library& library, const Json& candidate) const {
  const Knobs knobs = candidate.at("knobs");
  return plan_launches(library, pipeline_.program(), plan(knobs, library.request.target), knobs);
}

}  // namespace

std::unique_ptr<Problem> pipeline_problem(const Json& description) {
  return std::make_unique<PipelineProblem>(description);
}

}  // namespace halokit::explore
