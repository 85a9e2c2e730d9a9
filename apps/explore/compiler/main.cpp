// The one program that links the generators, and so libHalide, at run time. `halokit` starts it.
//
//   halokit-compile ALGORITHM                 lists the knobs: name, default, least, most and help
//   halokit-compile target TEXT               spells a target out, or prints nothing if it cannot be used
//   halokit-compile ALGORITHM NAME=VALUE...   writes `out`.o, and `out`.ptx for CUDA

#include <dlfcn.h>

#include <filesystem>
#include <iostream>

#include "../block_limit.h"
#include "request.h"
#include "schedules/filter/knobs.h"
#include "schedules/match/knobs.h"
#include "schedules/pipeline/knobs.h"
#include "schedules/signal/knobs.h"
#include "schedules/stencil/knobs.h"
#include "schedules/warp/knobs.h"
#include "signature.h"

namespace halokit::compiler {
namespace {

template <class Knobs>
void list_knobs() {
  for (const auto& knob : schedules::knob_ranges<Knobs>()) {
    std::cout << knob.name << ' ' << knob.usual << ' ' << knob.min << ' ' << knob.max << ' ' << knob.help
              << '\n';
  }
}

std::map<std::string, int> knob_values(const std::string& text) {
  std::map<std::string, int> values;
  std::istringstream items(text);
  for (std::string name, value; std::getline(items, name, ':') && std::getline(items, value, ',');)
    values[name] = std::stoi(value);
  return values;
}

void autoschedule(Halide::Pipeline& pipeline, const Halide::Target& target, Request& request) {
  Dl_info halide{};
  dladdr(reinterpret_cast<void*>(&Halide::load_plugin), &halide);
  std::string name = request["schedule"];
  name.front() = static_cast<char>(std::tolower(name.front()));
  Halide::load_plugin(
      std::filesystem::path(halide.dli_fname).replace_filename("libautoschedule_" + name + ".so"));
  pipeline.apply_autoscheduler(target, {request["schedule"], {{"parallelism", request["parallelism"]}}});
}

/// The least that runs at all: a GPU needs threads.
void leave_unscheduled(Halide::Func output, const Halide::Target& target) {
  if (!target.has_gpu_feature()) return;
  const Halide::Var x = output.args()[0], y = output.args()[1], thread_x, thread_y;
  output.gpu_tile(x, y, thread_x, thread_y, 16, 16, Halide::TailStrategy::GuardWithIf);
  for (int axis = 2; axis < output.dimensions(); ++axis)
    output.reorder(output.args()[axis], thread_x, thread_y, x, y);
}

Scheduled library_kernel(const std::string& algorithm, Request& request, const Halide::Target& target,
                         Known known) {
  const bool shipped = request["schedule"].empty();
  const auto generator =
      Halide::Internal::GeneratorRegistry::create(algorithm, Halide::GeneratorContext(target));
  generator->set_generatorparam_value("type", request["type"]);
  if (shipped) generator->set_generatorparam_value("knobs", request["knobs"]);
  if (!request["coefficients"].empty())
    generator->set_generatorparam_value("coefficients", request["coefficients"]);
  Halide::Pipeline pipeline = generator->build_pipeline();
  Signature signature = signature_of(*generator);

  if (!shipped) {
    pipeline = plain_pipeline(algorithm, knob_values(request["knobs"]),
                              parse_words(signature, request["words"]), signature);
    if (request["schedule"] == "unscheduled") leave_unscheduled(pipeline.outputs().front(), target);
  } else if (!request["words"].empty()) {
    compile_in(signature, parse_words(signature, request["words"]), known);
  }
  for (const auto& [key, words] : request) {
    if (!key.starts_with("bind.")) continue;
    const Signature one{argument_named(signature, key.substr(key.find('.') + 1))};
    compile_in(one, parse_words(one, words), known);
  }

  signature.pop_back();
  std::vector<Halide::Argument> inputs;
  for (const Halide::Parameter& input : signature) {
    inputs.emplace_back(input.name(),
                        input.is_buffer() ? Halide::Argument::InputBuffer : Halide::Argument::InputScalar,
                        input.type(), input.dimensions(), Halide::ArgumentEstimates{});
  }
  return {pipeline, inputs};
}

/// Halide compiles a block of any size. Only its launch fails, which may be on a machine far from this one.
void check_blocks(const Halide::Module& module) {
  struct Launches : Halide::Internal::IRVisitor {
    using IRVisitor::visit;
    void visit(const Halide::Internal::Call* call) override {
      IRVisitor::visit(call);
      if (call->name != "halide_cuda_run") return;
      // These follow the module, the kernel's name and the three sides of the grid.
      const auto threads =
          as_const_int(Halide::Internal::simplify(call->args[5] * call->args[6] * call->args[7]));
      if (threads > max_block_threads) {
        throw std::invalid_argument("these knobs make a block of " + std::to_string(*threads) +
                                    " threads, but CUDA's limit is " + std::to_string(max_block_threads));
      }
    }
  } launches;
  for (const auto& function : module.functions()) function.body.accept(&launches);
}

void compile(const std::string& algorithm, Request request, Known known) {
  const Halide::Target target(request["target"] + "-no_runtime-no_bounds_query-user_context");
  auto [pipeline, inputs] = algorithm == "pipeline" ? pipeline_pass(request, target)
                                                    : library_kernel(algorithm, request, target, known);
  const std::string schedule = request["schedule"];
  if (!schedule.empty() && schedule != "unscheduled" && schedule != "check")
    autoschedule(pipeline, target, request);
  std::map<Halide::OutputFileType, std::string> files{
      {Halide::OutputFileType::object, request["out"] + ".o"}};
  if (target.has_gpu_feature()) files[Halide::OutputFileType::device_code] = request["out"] + ".ptx";
  const Halide::Module module =
      pipeline.compile_to_module(inputs, request["function"], target, Halide::LinkageType::ExternalPlusArgv);
  check_blocks(module);
  module.compile(files);
}

// With some constants, Halide loses sight of a loop's fixed extent. A function that has fewer of them
// compiled in gives the same results.
void compile_with_most_known(const std::string& algorithm, const Request& request) {
  const auto binds = [](const auto& word) {
    return word.first.starts_with("bind.") || (word.first == "words" && !word.second.empty());
  };
  if (request.contains("schedule") || std::none_of(request.begin(), request.end(), binds))
    return compile(algorithm, request, Known::all);
  for (const Known known : {Known::all, Known::scalars}) {
    try {
      return compile(algorithm, request, known);
    } catch (const Halide::Error&) {
      continue;
    }
  }
  compile(algorithm, request, Known::nothing);
}

void spell_target(const std::string& text) {
  if (!Halide::Target::validate_target_string(text)) return;
  const Halide::Target target(text);
  if (!target.without_feature(Halide::Target::CUDA).has_gpu_feature())
    std::cout << target.to_string() << '\n';
}

void run(const std::vector<std::string>& words) {
  if (words.size() == 2 && words.front() == "target") return spell_target(words.back());
  if (words.size() > 1) {
    Request request;
    for (auto word = words.begin() + 1; word != words.end(); ++word) {
      request[word->substr(0, word->find('='))] = word->substr(word->find('=') + 1);
    }
    return compile_with_most_known(words.front(), request);
  }
  using namespace schedules;
  const std::map<std::string, void (*)()> listers{
      {"direct", list_knobs<FilterKnobs>},     {"separable", list_knobs<FilterKnobs>},
      {"warp", list_knobs<WarpKnobs>},         {"stencil", list_knobs<StencilKnobs>},
      {"fir", list_knobs<FirKnobs>},           {"corr2", list_knobs<Corr2Knobs>},
      {"pipeline", list_knobs<PipelineKnobs>}, {"fused_fft", list_knobs<FusedFftKnobs>}};
  if (words.empty() || !listers.contains(words.front()))
    throw std::invalid_argument("run `halokit explore` instead");
  listers.at(words.front())();
}

}  // namespace
}  // namespace halokit::compiler

int main(int argc, char** argv) {
  try {
    halokit::compiler::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  } catch (const Halide::Error& error) {
    std::cerr << error.what() << '\n';
  }
  return 1;
}
