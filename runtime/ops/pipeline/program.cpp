#include "ops/pipeline/program.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <sstream>
#include <thread>

#include "ops/pipeline/check.h"
#include "ops/pipeline/text/numbers.h"
#include "specialized/cache.h"
#include "specialized/child.h"
#include "specialized/work_folder.h"

namespace halokit {
namespace {

using pipelines::Node;

std::string hash_of_graph(const pipelines::Graph& graph) {
  std::string all;
  const auto add = [&](const auto&... fields) { ((all += fmt::format("{};", fields)), ...); };
  for (const Node& node : graph.nodes)
    add(int{node.kind}, node.wide, node.operands, static_cast<int>(node.op), node.value, node.index,
        node.part);
  // Taken apart, so that a field that is left out does not compile.
  for (const auto& [kind, numbers, name, border, origin, order, truncate, has_footprint, nan, interpolation,
                    center] : graph.filters)
    add(int{kind}, numbers, name, static_cast<int>(border), origin, order, truncate, has_footprint,
        static_cast<int>(nan), static_cast<int>(interpolation), center);
  for (const pipelines::Loop& loop : graph.loops) add(loop.count, loop.starts, loop.nexts);
  for (const pipelines::Port& output : graph.outputs) add(output.nodes);
  return hash_of(all);
}

}  // namespace

Pipeline::Program::Program(std::string source)
    : text(std::move(source)),
      graph(pipelines::parse(text)),
      filters(pipelines::filter_stages(graph)),
      hash_(hash_of_graph(graph)) {}

std::vector<double> Pipeline::Program::parameter_values(const Parameters& given) const {
  std::vector<std::string_view> names;
  std::vector<double> values;
  for (const pipelines::Parameter& parameter : graph.parameters) {
    const auto found = given.find(parameter.name);
    names.emplace_back(parameter.name);
    values.push_back(found != given.end() ? found->second : parameter.value);
  }
  for (const auto& [name, value] : given) {
    if (std::ranges::count(names, name) == 0)
      fail("it has no parameter {:?}{}{}", name, names.empty() ? "" : ", only ", fmt::join(names, ", "));
  }
  if (graph.loops.empty()) return values;
  const std::vector<double> numbers = evaluate(graph, values);
  for (const pipelines::Loop& loop : graph.loops)
    pipelines::check_count(graph.nodes[loop.fields.front()].place, numbers[loop.count]);
  return values;
}

Offset Pipeline::Program::halo(const Parameters& given) const {
  const std::vector<double> numbers = evaluate(graph, parameter_values(given));
  std::vector<Offset> halos(graph.nodes.size());
  const auto widest = [&](const std::vector<int>& nodes) {
    Offset most;
    for (const int node : nodes) most = {std::max(most.x, halos[node].x), std::max(most.y, halos[node].y)};
    return most;
  };
  const auto grown = [](Offset halo, Offset reach, double times) {
    const auto along = [&](std::int64_t side, std::int64_t more) {
      return static_cast<std::int64_t>(
          std::min<double>(static_cast<double>(side) + static_cast<double>(more) * times, max_extent));
    };
    return Offset{along(halo.x, reach.x), along(halo.y, reach.y)};
  };
  for (std::size_t index = 0; index < halos.size(); ++index) {
    const Node& node = graph.nodes[index];
    if (node.kind == Node::filter && graph.filters[node.index].is_warp() && !filters[node.index].whole)
      fail(
          "a warp that is not fused has no halo, so the pipeline cannot go by chunks; warp before or after "
          "it");
    halos[index] =
        grown(widest(node.operands), node.kind == Node::filter ? filters[node.index].reach : Offset{}, 1);
    if (node.kind != Node::repeated) continue;
    // Fields count from 0, so their nexts tell what one step adds, or more if they read earlier images.
    const pipelines::Loop& loop = graph.loops[node.index];
    halos[index] = grown(widest(loop.starts), widest(loop.nexts), numbers[loop.count]);
  }
  std::vector<int> outputs(graph.outputs.size());
  std::ranges::transform(graph.outputs, outputs.begin(),
                         [](const pipelines::Port& port) { return port.nodes.front(); });
  return widest(outputs);
}

std::string Pipeline::Program::key(const pipelines::Signature& signature) const {
  return fmt::format("pipeline {} from {}", hash_, signature.describe());
}

pipelines::Plan Pipeline::Program::plan(const pipelines::Signature& signature, Target target,
                                        std::span<const Setting> knobs) const {
  return make_plan(graph, filters, signature, {{schedules::KnobSet(knobs)}, target == Target::cuda});
}

std::shared_ptr<const Pipeline::Program::Compiled> Pipeline::Program::with_plan(
    const Call& call, const pipelines::Signature& signature, const Specialized& kernel) const {
  return std::make_shared<Compiled>(
      Compiled{plan(signature, call.target, kernel.passes.at(0).settings), kernel});
}

std::shared_ptr<const Pipeline::Program::Compiled> Pipeline::Program::compiled(
    const Call& call, const pipelines::Signature& signature, std::span<const double> parameters) const {
  const auto& bring = call.overrides->find_specialized;
  const Specialized* kernel = bring ? bring({key(signature)}) : nullptr;
  const std::tuple<std::string, Target, const void*, const void*> asked{signature.describe(), call.target,
                                                                        call.queue.gpu, kernel};
  const auto known = [&] {
    const auto lock = lock_process_wide();
    const auto found = known_.find(asked);
    return found != known_.end() ? found->second : nullptr;
  };
  if (auto found = known()) return found;
  call.check_may_wait("to load its kernel; call it once before the capture");
  while (loading_.exchange(getpid()) == getpid()) {
    check_cancelled(call.cancel);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  const std::unique_ptr<std::atomic<pid_t>, void (*)(std::atomic<pid_t>*)> turn(
      &loading_, [](auto* loading) { *loading = 0; });
  if (auto found = known()) return found;
  if (kernel == nullptr) kernel = cache::find(call.target, call.queue.gpu, {key(signature)});
  const auto made =
      kernel != nullptr ? with_plan(call, signature, *kernel) : compile(call, signature, parameters);
  const auto lock = lock_process_wide();
  return known_.try_emplace(asked, made).first->second;
}

std::shared_ptr<const Pipeline::Program::Compiled> Pipeline::Program::compile(
    const Call& call, const pipelines::Signature& signature, std::span<const double> parameters) const {
  // Bad channels are the caller's error, whether or not there is a compiler.
  static_cast<void>(plan(signature, call.target, {}));
  const std::string hardware = cache::hardware_of(call.target, call.queue.gpu), problem = key(signature);
  const cache::Claim claim(hardware, problem, call.cancel);
  if (const Specialized* const theirs =
          claim.was_contested() ? cache::find(call.target, call.queue.gpu, {problem}) : nullptr)
    return with_plan(call, signature, *theirs);
  if (const std::string missing = pipeline_compiler_problem(); !missing.empty())
    fail(ErrorKind::device, "{}", missing);

  fmt::print(stderr, "halokit: compiling a pipeline for {}{}\n", hardware,
             claim.is_held() ? "; later calls find it in the cache" : "");
  const WorkFolder folder;
  std::ofstream(folder / "pipeline.hkp") << text;
  run_program({program_beside("halokit"), "specialize", "pipeline", folder / "pipeline.hkp", "--signature",
               signature.describe(), "--target", std::string(name_of(call.target)), "--threads",
               std::to_string(call.threads), "--kernel-file", folder / "kernel"},
              Child::Deadline::max(), call.cancel);
  std::ostringstream bytes;
  bytes << std::ifstream(folder / "kernel", std::ios::binary).rdbuf();
  KernelFile file = KernelFile::decode(bytes.view());
  auto made = with_plan(call, signature, file.load());
  const std::string wrong =
      first_wrong_output(call, made->plan, made->kernel, evaluate(made->plan.lowered.graph, parameters));
  if (!wrong.empty()) fail(ErrorKind::device, "its kernel was compiled wrongly, and is not used: {}", wrong);
  file.hardware = hardware;
  file.problem = problem;
  claim.store(file);
  return made;
}

std::string pipeline_compiler_problem() {
  try {
    static_cast<void>(find_compiler());
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace halokit
