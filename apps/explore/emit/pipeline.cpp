#include "explore/emit/pipeline.h"

#include "explore/emit/filter.h"
#include "explore/emit/pass.h"
#include "ops/pipeline/text/arithmetic.h"

namespace halokit::explore {
namespace {

using pipelines::Node;
using pipelines::Plan;

// The statements have a view for each array of the plan, and a number for each node.
std::string array(std::size_t index) { return fmt::format("array_{}", index); }
std::string number(std::size_t node) { return fmt::format("numbers[{}]", node); }

std::vector<std::string> all_of(std::string (*name)(std::size_t), const std::vector<int>& indices) {
  std::vector<std::string> names(indices.size());
  std::ranges::transform(indices, names.begin(), name);
  return names;
}

/// Declares the numbers, with their values before any image is seen, and `evaluate_numbers`.
std::string numbers_of(const pipelines::Graph& graph) {
  std::string first, rest;
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    const auto set = [&](std::string& text, const std::string& value) {
      text += fmt::format("{} = {};\n", number(index), value);
    };
    if (node.kind == Node::constant) set(first, literal(node.value));
    if (node.kind == Node::parameter) set(first, "param_" + graph.parameters[node.index].name);
    if (node.kind == Node::samples) set(first, fmt::format("double(shape.samples() * {})", node.part));
    if (node.kind == Node::reduction) set(first, literal(pipelines::before_any_sample(node.op)));
    if (node.kind != Node::pointwise || node.rank == Node::image) continue;
    set(rest, fmt::format("pipelines::evaluate(abi::Op({}), {}, std::array{{{}}})", static_cast<int>(node.op),
                          node.wide, fmt::join(all_of(number, node.operands), ", ")));
  }
  return fmt::format(
      "double numbers[{}] = {{}};\n{}const auto evaluate_numbers = [&] {{\n{}}};\nevaluate_numbers();\n",
      graph.nodes.size(), first, rest);
}

class PlanWriter {
 public:
  PlanWriter(Library& library, const Pipeline::Program& program, const Plan& plan, const Knobs& knobs,
             std::size_t given)
      : library_(library), program_(program), plan_(plan), knobs_(knobs) {
    for (std::size_t index = 0; index < given; ++index) placed_.insert(static_cast<int>(index));
  }

  std::string steps(const std::vector<Plan::Step>& steps) {
    std::string text;
    for (const Plan::Step& step : steps) text += fmt::format("{{\n{}}}\n", std::visit(*this, step));
    return text;
  }

  std::string operator()(const Plan::Fused& step) {
    const abi::Pass& pass = plan_.passes[step.pass];
    const std::string kernel = library_.add_kernel(pass_function(pass, knobs_));
    PassOperands operands{all_of(array, step.reads), all_of(number, step.scalars)};
    std::string before = pass_tiling(pass, array(0)), after;
    for (std::size_t i = 0; i < step.writes.size(); ++i) {
      if (pass.reductions.empty()) {
        operands.outputs.push_back(written(step.writes[i]));
        continue;
      }
      before += fmt::format("Scratch tiles_{}(run, pipelines::tiles_of(size, tile), DType({}), array_0);\n",
                            i, int{pass.outputs[i].type});
      operands.outputs.push_back(fmt::format("tiles_{}.view()", i));
      after += fmt::format("reduce(run, tiles_{}.view(), abi::Op({}), {});\n", i,
                           static_cast<int>(pass.reductions[i]), number(step.writes[i]));
    }
    return before + pass_launch(kernel, pass, operands) + after;
  }

  std::string operator()(const Plan::Unfused& step) {
    const pipelines::FilterStage& stage = program_.filters[step.filter];
    if (!stage.whole)
      fail(
          "a rank filter or a warp can be emitted only where it is fused; the manual's pipelines.md says "
          "which are");
    const int spacing = plan_.lowered.spacing;
    const FilterCall call{stage.whole(), stage.border,     0, dtype_of(step.source), dtype_of(step.target),
                          spacing,       number(step.fill)};
    if (stage.factors.empty())
      fmt::print(stderr,
                 "halokit: warning: a filter of the pipeline is too large to fuse. The library sums it "
                 "directly, where halokit's own may take a faster way\n");
    return fmt::format("const View in = {}, out = {};\n{}",
                       spacing > 1 ? array(step.source)
                                   : fmt::format("channel_of({}, {})", array(step.source), step.channel),
                       written(step.target),
                       filter_launches(library_, call, general_filter(call, library_.request.target)));
  }

  // The steps write two spare arrays by turns, and the last one the results.
  std::string operator()(const Plan::Repeat& repeat) {
    std::string first, before, after;
    for (std::size_t i = 0; i < repeat.fields.size(); ++i) {
      const std::string field = array(repeat.fields[i]), next = array(repeat.nexts[i]),
                        result = written(repeat.results[i]);
      placed_.insert(repeat.nexts[i]);
      first += fmt::format(
          "Scratch spare_{0}[]{{{1}, {1}}};\nView {2} = {3}, {4};\nif (left == 0) copy_rows(run, {2}, "
          "{5});\n",
          field, scratch_like(repeat.nexts[i]), field, array(repeat.starts[i]), next, result);
      before += fmt::format("{} = left == 0 ? {} : spare_{}[turn].view();\n", next, result, field);
      after += fmt::format("{} = {};\n", field, next);
    }
    const std::string once = steps(repeat.once), deep = steps(repeat.deep);
    counts +=
        fmt::format("check_count(run, {}, {});\n", number(repeat.count), literal(pipelines::max_repeats));
    return fmt::format(
        "auto left = std::int64_t({0});\n{1}for (int turn = 0; run.ok() && left > 0; turn = 1 - turn) {{\n"
        "const int steps = left >= {2} ? {2} : 1;\nleft -= steps;\n{3}if (steps > 1) {{\n{4}}} else "
        "{{\n{5}}}\n{6}}}\n",
        number(repeat.count), first, repeat.depth, before, deep, once, after);
  }

  std::string arrays;  ///< Declares those between the steps.
  std::string counts;  ///< Checks those of the loops.

 private:
  [[nodiscard]] DType dtype_of(int index) const { return static_cast<DType>(plan_.arrays[index].type); }

  [[nodiscard]] std::string scratch_like(int index) const {
    return fmt::format("{{run, {{height, width, {}}}, {}, array_0}}", plan_.lowered.spacing,
                       literal(dtype_of(index)));
  }

  std::string written(int index) {
    if (placed_.insert(index).second)
      arrays += fmt::format("Scratch memory_{0}{1};\nconst View {2} = memory_{0}.view();\n", index,
                            scratch_like(index), array(index));
    return array(index);
  }

  Library& library_;
  const Pipeline::Program& program_;
  const Plan& plan_;
  const Knobs& knobs_;
  std::set<int> placed_;  ///< The arrays that have a view.
};

}  // namespace

// The pipeline's names are identifiers, and a prefix keeps them from being keywords.
Emission pipeline_emission(const pipelines::Graph& graph, const pipelines::Signature& signature,
                           const std::vector<Pipeline::Port>& outputs) {
  Emission emission{
      "Runs the pipeline on images of `width` by `height` pixels, whose rows span at most 2^31 - 1 "
      "samples.\n *",
      {{"int64_t", "width"}, {"int64_t", "height"}}};
  emission.setup = "const Shape shape = run.shape(\"an image\", {height, width, 1});\n";
  const auto add_image = [&](const std::string& name, const std::string& type, int channels) {
    emission.parameters.insert(emission.parameters.end(),
                               {{type + "*", name}, {"int64_t", "stride_" + name}});
    emission.setup += fmt::format(
        "const View view_{0} = run.image(\"{0}\", {0}, run.shape(\"{0}\", {{height, width, {1}}}), "
        "stride_{0}, memory);\n",
        name, channels);
    emission.comment += fmt::format("\n *   {}: {} channel{}", name, channels, channels == 1 ? "" : "s");
  };
  for (std::size_t i = 0; i < graph.inputs.size(); ++i)
    add_image("in_" + graph.inputs[i].name, "const " + c_type(signature.inputs[i].dtype),
              signature.inputs[i].channels);
  for (const auto& [name, value] : graph.parameters) {
    emission.parameters.push_back({"double", "param_" + name});
    emission.comment += fmt::format("\n *   param_{}: the file has {}", name, value);
  }
  for (const Pipeline::Port& port : outputs) {
    if (port.dtype) {
      add_image("out_" + port.name, c_type(*port.dtype), port.channels);
    } else {
      emission.parameters.push_back({"double*", "out_" + port.name});
      emission.comment += fmt::format("\n *   out_{}: a number, on the host; or null", port.name);
    }
  }
  return emission;
}

std::string plan_launches(Library& library, const Pipeline::Program& program, const Plan& plan,
                          const Knobs& knobs) {
  const pipelines::Graph& graph = plan.lowered.graph;
  std::string checks, views, results;
  if (!library.level_test().empty())
    checks += fmt::format("if (!{}) run.fail(\"this processor lacks {}\");\n", library.level_test(),
                          name_of(library.request.target));
  std::vector<std::string> images;
  for (const pipelines::Port& port : graph.outputs) {
    if (!port.dtype) {
      results += fmt::format("if (run.ok() && out_{0} != nullptr) *out_{0} = {1};\n", port.name,
                             number(port.nodes.front()));
      continue;
    }
    for (const std::string& other : images)
      checks += fmt::format(
          "if ({}.data == out_{}) run.fail(\"out_{} is written to the array of another output\");\n", other,
          port.name, port.name);
    views +=
        fmt::format("const View {} = view_out_{};\n", array(graph.inputs.size() + images.size()), port.name);
    images.push_back("view_out_" + port.name);
  }
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    views += fmt::format(
        "const Snapshot snapshot_{0}(run, view_in_{1}, {{{2}}});\nconst View {3} = snapshot_{0}.view();\n", i,
        graph.inputs[i].name, fmt::join(images, ", "), array(i));
  }
  PlanWriter writer(library, program, plan, knobs, graph.inputs.size() + images.size());
  const std::string steps = writer.steps(plan.steps);
  return fmt::format("{}{}{}if (!run.ok()) return;\n{}{}{}evaluate_numbers();\n{}", numbers_of(graph),
                     writer.counts, checks, views, writer.arrays, steps, results);
}

}  // namespace halokit::explore
