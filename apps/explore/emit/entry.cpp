#include "explore/emit/entry.h"

namespace halokit::explore {
namespace {

using fmt::arg;

constexpr const char* header_text =
    R"(/* Written by halokit {version}, for {target}. Link lib{name}.a, and after it -lm -lpthread -ldl. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

/* {comment}
 *
 * The samples of a pixel are adjacent. A stride is the distance between rows, in samples: at least a row's, and
 * negative if they run upward. An output may be an input's memory.
 * {memory}
 *
 * Returns 0, or 1 after an error. It may be called from several threads at once. */
int {name}({parameters});
{threads}{output_size}
/* The message of this thread's last error. */
const char* {name}_error(void);

#ifdef __cplusplus
}}
#endif
)";

constexpr const char* threads_text = R"(
typedef struct {name}_threads {{
  /* The most threads to use, the caller's among them. 1 starts none, and 0 takes all the processors. */
  int count;
  /* Null, or a pool of your own in place of the library's threads. It must call task(job, i) for each i from 0 to
   * tasks - 1, on any threads and in any order, and return when all have ended. */
  void (*parallel_for)(void* pool, int tasks, void (*task)(void* job, int i), void* job);
  void* pool;
}} {name}_threads;

/* The same as {name}, on those threads. */
int {name}_on(const {name}_threads* threads, {parameters});
)";

constexpr const char* output_size_text = R"(
/* The size of the output for an input of that size. Returns 0, or 1 if there is none. */
int {name}_output_size({size_parameters}, int64_t* out_width, int64_t* out_height);
)";

// The user's name for the function stays outside the namespace, where it could meet one of ours.
constexpr const char* source_text = R"(#include "emitted.h"

#include <bit>

#include "emitted/{support}.h"
#include "emitted/signal.h"
#include "emitted/warp.h"

namespace halokit::emitted {{

constexpr Memory memory = Memory::{memory};
{declarations}
template <class Work>
int attempt(const Threads& threads, void* stream, const Work& work) {{
  Run run("{name}", threads, stream);
#if __cpp_exceptions
  try {{
    work(run);
  }} catch (const std::exception& error) {{
    run.fail("%s", error.what());
  }}
#else
  work(run);
#endif
  return run.ok() ? 0 : 1;
}}

int compute(const Threads& threads, {parameters}) {{
  return attempt(threads, {stream}, [&](Run& run) {{
{setup}
if (!run.ok()) return;
{body}
  }});
}}

}}  // namespace halokit::emitted

int {name}({parameters}) {{ return halokit::emitted::compute({{{usual_threads}}}, {arguments}); }}

const char* {name}_error(void) {{ return halokit::emitted::Run::last_error(); }}
)";

constexpr const char* threads_source = R"(
int {name}_on(const {name}_threads* threads, {parameters}) {{
  if (threads == nullptr) return halokit::emitted::compute({{{usual_threads}}}, {arguments});
  return halokit::emitted::compute({{threads->count, threads->parallel_for, threads->pool}}, {arguments});
}}
)";

constexpr const char* output_size_source = R"(
int {name}_output_size({size_parameters}, int64_t* out_width, int64_t* out_height) {{
  using namespace halokit;
  using namespace halokit::emitted;
  return attempt({{}}, nullptr, [&](Run& run) {{
    run.check_pointer("out_width", out_width);
    run.check_pointer("out_height", out_height);
{shapes}
    if (!run.ok()) return;
    *out_width = out_shape.columns;
    *out_height = out_shape.rows;
  }});
}}
)";

std::string declaration_of(const std::vector<Emission::Parameter>& parameters) {
  std::string text;
  for (const auto& [type, name] : parameters) {
    const bool starts_line = type.ends_with('*') || type == "double";
    text += fmt::format("{}{} {}", text.empty() ? "" : starts_line ? ",\n    " : ", ", type, name);
  }
  return text;
}

std::vector<Emission::Parameter> parameters_of(const Request& request, const Emission& emission) {
  std::vector<Emission::Parameter> parameters = emission.parameters;
  if (request.target == Target::cuda) parameters.push_back({"void*", "stream"});
  return parameters;
}

int usual_threads(const Request& request) { return request.has_threads ? request.threads : 0; }

}  // namespace

std::string emitted_header(const Request& request, const Emission& emission) {
  const bool gpu = request.target == Target::cuda;
  const auto fill = [&](const char* text, const auto&... more) {
    return fmt::format(fmt::runtime(text), arg("name", request.name),
                       arg("parameters", declaration_of(parameters_of(request, emission))),
                       arg("size_parameters", declaration_of(emission.size_parameters)), more...);
  };
  const Json& size = request.problem.at("size");
  const std::string favoured =
      request.free_size || gpu || emission.shapes.empty()
          ? ""
          : fmt::format(" Any size works, and unpadded {}x{} is fastest.", size[0].dump(), size[1].dump());
  const std::string memory =
      gpu ? "Images are device memory of a primary context. The work is queued on `stream`, a CUstream or "
            "cudaStream_t."
      : request.has_threads
          ? fmt::format("Images are host memory. The call uses up to {} thread(s).", request.threads)
          : "Images are host memory. The call uses all the processors that it may.";
  return fill(
      header_text, arg("version", version()),
      arg("target", request.is_for_arm() ? request.halide_target : std::string(name_of(request.target))),
      arg("comment", emission.comment + favoured), arg("memory", memory),
      arg("threads", gpu ? "" : fill(threads_text)),
      arg("output_size", emission.shapes.empty() ? "" : fill(output_size_text)));
}

std::string emitted_source(const Library& library, const Emission& emission, const std::string& body,
                           bool is_hosted) {
  const Request& request = library.request;
  const bool gpu = request.target == Target::cuda;
  const std::vector<Emission::Parameter> parameters = parameters_of(request, emission);
  std::vector<std::string> arguments(parameters.size());
  std::ranges::transform(parameters, arguments.begin(), &Emission::Parameter::name);
  const std::string text = fmt::format("{}{}{}", source_text, gpu ? "" : threads_source,
                                       emission.shapes.empty() ? "" : output_size_source);
  return fmt::format(
      fmt::runtime(text), arg("name", request.name), arg("support", is_hosted ? "hosted" : "pipeline"),
      arg("memory", gpu ? "cuda" : "host"), arg("declarations", library.declarations()),
      arg("parameters", declaration_of(parameters)),
      arg("arguments", fmt::format("{}", fmt::join(arguments, ", "))),
      arg("stream", gpu ? "stream" : "nullptr"), arg("setup", emission.shapes + emission.setup),
      arg("body", body), arg("usual_threads", usual_threads(request)),
      arg("size_parameters", declaration_of(emission.size_parameters)), arg("shapes", emission.shapes));
}

}  // namespace halokit::explore
