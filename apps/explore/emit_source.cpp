#include "explore/emit_source.h"

#include <fmt/format.h>

#include "specialized/kernel_file.h"

namespace halokit::explore {
namespace {

constexpr const char* header_text =
    R"(/* Written by halokit {version}, for {target}. Link lib{name}.a, and after it -lstdc++ -lm -lpthread -ldl. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

/* {formula}.
 *
 * `in` has `height` rows of `width` pixels, each of {channels} adjacent sample(s); {name}_output_size gives the size
 * of `out`. A stride is the distance between rows, in samples. {sizes}
 * {memory}
 *
 * Returns 0, or 1 after an error. It may be called from several threads at once. */
int {name}({parameters});

/* The size of the output for an input of that size. Returns 0, or 1 if there is none. */
int {name}_output_size(int64_t width, int64_t height, int64_t* out_width, int64_t* out_height);

/* The message of this thread's last error. */
const char* {name}_error(void);

#ifdef __cplusplus
}}
#endif
)";

constexpr const char* source_text = R"(#include "emitted.h"

#include "core/overrides.h"
#include "core/views.h"
#include "halokit/halokit.h"
#include "specialized/specialized.h"

extern "C" void specialized_general();
extern "C" void specialized_exact();
extern "C" const char specialized_general_sm80[], specialized_general_sm90[], specialized_exact_sm80[], specialized_exact_sm90[];

namespace halokit::emitted {{

const Specialized& specialized() {{
  static const Setting settings[] = {{{settings}}};
  static const std::vector<Cubin> general{{{general_cubins}}}, exact{{{exact_cubins}}};
  static const Specialized both{{"{algorithm}",
                             {{{{"specialized", Target::{target}, DType::{type}, settings, general}}, specialized_general}},
                             {{{{"specialized", Target::{target}, DType::{type}, settings, exact}}, specialized_exact}},
                             {{{bindings}}}}};
  return both;
}}

thread_local std::string message;

template <class Body>
int guarded(Body body) {{
  try {{
    body();
    return 0;
  }} catch (const std::exception& error) {{
    message = error.what();
    return 1;
  }}
}}

Shape out_shape(const ConstView& in) {{ return {out_shape}; }}

template <class Sample>
auto strided(Sample* data, Shape shape, std::int64_t stride) {{
  auto result = view(data, shape, Memory::{memory});
  result.strides.row = stride;
  return result;
}}

void run(const ConstView& in, const View& out, Execution execution, const {in_type}* templates) {{
  const Overrides overrides{{.find_specialized = [](const ProblemKey& key) {{
    return key.sizes.starts_with("{prefix}") ? &specialized() : nullptr;
  }}}};
  execution.overrides = &overrides;
{call}
}}

}}  // namespace halokit::emitted

int {name}({parameters}) {{
  return halokit::emitted::guarded([&] {{
    const halokit::ConstView input = halokit::emitted::strided(in, {{height, width, {channels}}}, in_stride);
    halokit::emitted::run(input, halokit::emitted::strided(out, halokit::emitted::out_shape(input), out_stride),
                          {execution}, {templates});
  }});
}}

int {name}_output_size(int64_t width, int64_t height, int64_t* out_width, int64_t* out_height) {{
  return halokit::emitted::guarded([&] {{
    const halokit::Shape shape = halokit::emitted::out_shape({{.shape = {{height, width, {channels}}}}});
    *out_width = shape.columns;
    *out_height = shape.rows;
  }});
}}

const char* {name}_error(void) {{ return halokit::emitted::message.c_str(); }}
)";

std::string parameters_of(const Request& request, const Problem& problem) {
  const std::string extra = problem.emission().extra_parameter;
  return fmt::format(
      "const {0}* in, int64_t width, int64_t height, int64_t in_stride,{1}\n    {2}* out, int64_t "
      "out_stride{3}",
      c_type(problem.dtype()),
      extra.empty() ? "" : fmt::format(" const {}* {},", c_type(problem.dtype()), extra),
      c_type(problem.out_dtype()), request.target == Target::cuda ? ", void* stream" : "");
}

}  // namespace

std::string c_type(DType dtype) {
  return dtype == DType::float32   ? "float"
         : dtype == DType::float64 ? "double"
                                   : fmt::format("{}_t", name_of(dtype));
}

std::string settings_of(const Json& candidate) {
  std::string settings;
  for (const auto& [name, value] : candidate.at("knobs").get<Knobs>())
    settings += fmt::format("{{\"{}\", {}}}, ", name, value);
  return settings;
}

std::string emitted_header(const Request& request, const Problem& problem) {
  using fmt::arg;
  const Json& size = request.problem.at("size");
  return fmt::format(
      fmt::runtime(header_text), arg("version", version()), arg("target", name_of(request.target)),
      arg("name", request.name), arg("formula", problem.emission().formula),
      arg("channels", problem.channels()), arg("parameters", parameters_of(request, problem)),
      arg("sizes", request.free_size ? "The size is free."
                                     : fmt::format("Any size works, and unpadded {}x{} is fastest.",
                                                   size[0].dump(), size[1].dump())),
      arg("memory", request.target == Target::cuda
                        ? "Both are device memory of a primary context. The work is queued on `stream`, a "
                          "CUstream or cudaStream_t."
                        : "Both are host memory. The call uses all the processors that it may."));
}

std::string emitted_source(const Request& request, const Problem& problem, const Json& candidate,
                           bool has_cubins) {
  using fmt::arg;
  const bool gpu = request.target == Target::cuda;
  std::string bindings;
  for (const auto& binding : decode_bindings(candidate.at("bindings"))) {
    bindings += binding ? fmt::format("std::int64_t({:#x}u), ", static_cast<std::uint64_t>(*binding))
                        : "std::nullopt, ";
  }
  const auto cubins = [&](const char* function) {
    return has_cubins ? fmt::format("{{8, specialized_{0}_sm80}}, {{9, specialized_{0}_sm90}}", function)
                      : "";
  };
  const Emission emission = problem.emission();
  return fmt::format(
      fmt::runtime(source_text), arg("settings", settings_of(candidate)),
      arg("general_cubins", cubins("general")), arg("exact_cubins", cubins("exact")),
      arg("algorithm", problem.algorithm()), arg("target", name_of(request.target)),
      arg("type", name_of(problem.kernel_dtype())), arg("bindings", bindings),
      arg("out_shape", emission.out_shape), arg("memory", gpu ? "cuda" : "host"),
      arg("in_type", c_type(problem.dtype())), arg("prefix", problem.key_prefix()),
      arg("call", emission.call), arg("name", request.name),
      arg("parameters", parameters_of(request, problem)), arg("channels", problem.channels()),
      arg("execution", gpu ? "{halokit::Device::cuda, 0, stream}" : "{halokit::Device::cpu}"),
      arg("templates", emission.extra_parameter.empty() ? "nullptr" : emission.extra_parameter));
}

}  // namespace halokit::explore
