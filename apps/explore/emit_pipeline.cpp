#include "explore/emit_pipeline.h"

#include "explore/emit_source.h"
#include "explore/problems/pipeline.h"

namespace halokit::explore {
namespace {

constexpr const char* pipeline_header =
    R"(/* Written by halokit {version}, for {target}. Link lib{name}.a, and after it -lstdc++ -lm -lpthread -ldl. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

/* Runs the pipeline on images of any size. The samples of a pixel are adjacent, and a stride is the distance
 * between rows, in samples. {memory}
 *
{ports} *
 * Returns 0, or 1 after an error. It may be called from several threads at once. */
int {name}({parameters});

/* The message of this thread's last error. */
const char* {name}_error(void);

#ifdef __cplusplus
}}
#endif
)";

constexpr const char* pipeline_source = R"(#include "emitted.h"

#include "core/overrides.h"
#include "halokit/halokit.h"
#include "specialized/specialized.h"

{declarations}
namespace halokit::emitted {{

constexpr Setting settings[] = {{{settings}}};
const unsigned char text[] = {{{text}}};
{cubins}
thread_local std::string message;

struct Loaded {{
  Pipeline pipeline{{{{std::begin(text), std::end(text)}}}};
  Specialized kernel{{.passes = {{{passes}}}}};
  Overrides overrides{{.find_specialized = [this](const ProblemKey&) {{ return &kernel; }}}};
}};

template <class Sample>
auto strided(Sample* data, Shape shape, std::int64_t stride) {{
  auto result = view(data, shape, Memory::{memory});
  result.strides.row = stride;
  return result;
}}

}}  // namespace halokit::emitted

int {name}({parameters}) {{
  using halokit::emitted::strided;
  try {{
    const auto& loaded = halokit::process_wide([] {{ return halokit::emitted::Loaded(); }});
    const std::vector<double> numbers =
        loaded.pipeline.run({{{inputs}}}, {{{outputs}}}, {{{values}}}, {{{execution}, nullptr, nullptr, &loaded.overrides}});
    {results}
    return 0;
  }} catch (const std::exception& error) {{
    halokit::emitted::message = error.what();
    return 1;
  }}
}}

const char* {name}_error(void) {{ return halokit::emitted::message.c_str(); }}
)";

/// The parts of the texts that depend on the pipeline's names. Those are identifiers, and a prefix keeps them
/// from being keywords.
struct CInterface {
  CInterface(const Request& request, const PipelineProblem& problem) {
    const auto add_image = [&](const std::string& name, const std::string& type, int channels,
                               std::string& views) {
      parameters += fmt::format(",\n    {0}* {1}, int64_t stride_{1}", type, name);
      views += fmt::format("strided({0}, {{height, width, {1}}}, stride_{0}), ", name, channels);
      ports += fmt::format(" *   {}: {} channel{}\n", name, channels, channels == 1 ? "" : "s");
    };
    const pipelines::Graph& graph = problem.pipeline().program().graph;
    for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
      const auto [dtype, channels] = problem.signature().inputs[i];
      add_image("in_" + graph.inputs[i].name, "const " + c_type(dtype), channels, inputs);
    }
    for (const auto& [name, value] : graph.parameters) {
      parameters += fmt::format(",\n    double param_{}", name);
      values += fmt::format("{{\"{0}\", param_{0}}}, ", name);
      ports += fmt::format(" *   param_{}: the file has {}\n", name, value);
    }
    int numbers = 0;
    for (const Pipeline::Port& port : problem.outputs()) {
      if (port.dtype) {
        add_image("out_" + port.name, c_type(*port.dtype), port.channels, outputs);
        continue;
      }
      parameters += fmt::format(",\n    double* out_{}", port.name);
      results += fmt::format("if (out_{0} != nullptr) *out_{0} = numbers[{1}];\n", port.name, numbers++);
      ports += fmt::format(" *   out_{}: a number, on the host\n", port.name);
    }
    if (request.target == Target::cuda) parameters += ",\n    void* stream";
  }

  std::string parameters = "int64_t width, int64_t height";
  std::string ports, inputs, values, outputs, results;
};

}  // namespace

std::string emitted_header(const Request& request, const PipelineProblem& problem) {
  using fmt::arg;
  const CInterface interface(request, problem);
  return fmt::format(fmt::runtime(pipeline_header), arg("version", version()),
                     arg("target", name_of(request.target)), arg("name", request.name),
                     arg("ports", interface.ports), arg("parameters", interface.parameters),
                     arg("memory", request.target == Target::cuda
                                       ? "Images are device memory of a primary context, and the work is "
                                         "queued on\n * `stream`, a CUstream or cudaStream_t."
                                       : "The call uses all the processors that it may."));
}

std::string emitted_source(const Request& request, const PipelineProblem& problem, const Json& candidate,
                           bool has_cubins) {
  using fmt::arg;
  const bool gpu = request.target == Target::cuda;
  std::string declarations, cubins, passes;
  for (std::size_t pass = 0; pass < problem.plan(candidate.at("knobs"), request.target).passes.size();
       ++pass) {
    declarations += fmt::format(
        "extern \"C\" void pass_{0}_argv();\nextern \"C\" const char pass_{0}_sm80[], pass_{0}_sm90[];\n",
        pass);
    if (has_cubins)
      cubins +=
          fmt::format("const Cubin cubins_{0}[] = {{{{8, pass_{0}_sm80}}, {{9, pass_{0}_sm90}}}};\n", pass);
    passes += fmt::format("{{{{\"pipeline\", Target::{}, DType::float32, settings, {}}}, pass_{}_argv}}, ",
                          name_of(request.target), has_cubins ? fmt::format("cubins_{}", pass) : "{}", pass);
  }
  const std::string& text = problem.pipeline().program().text;
  const CInterface interface(request, problem);
  return fmt::format(
      fmt::runtime(pipeline_source), arg("declarations", declarations),
      arg("settings", settings_of(candidate)),
      arg("text", fmt::format("{}", fmt::join(std::vector<std::uint8_t>(text.begin(), text.end()), ","))),
      arg("cubins", cubins), arg("passes", passes), arg("memory", gpu ? "cuda" : "host"),
      arg("name", request.name), arg("parameters", interface.parameters), arg("inputs", interface.inputs),
      arg("outputs", interface.outputs), arg("values", interface.values), arg("results", interface.results),
      arg("execution", gpu ? "halokit::Device::cuda, 0, stream" : "halokit::Device::cpu, 0, nullptr"));
}

}  // namespace halokit::explore
