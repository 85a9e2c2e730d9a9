#include "explore/emit/check.h"

#include <dlfcn.h>

#include <fstream>

#include "bench/measure.h"
#include "explore/compare.h"
#include "explore/emit/link.h"

namespace halokit::explore {
namespace {

/// Returns the library's message, or null.
using DenseCall = const char*(const void* in, std::int64_t width, std::int64_t height, std::int64_t in_stride,
                              void* out, std::int64_t out_stride);

constexpr const char* dense_call_source = R"(#include "emitted.h"
{example}
extern "C" const char* dense_call(const void* in, int64_t width, int64_t height, int64_t in_stride, void* out, int64_t out_stride) {{
  return {name}({arguments}{stream}) == 0 ? nullptr : {name}_error();
}}
)";

DenseCall* load(const Request& request, const Emission& emission, const WorkFolder& folder,
                const std::string& object) {
  std::vector<std::string> arguments;
  arguments.reserve(emission.parameters.size());
  for (const auto& [type, name] : emission.parameters) arguments.push_back(fmt::format("({}){}", type, name));
  std::ofstream(folder / "check.cpp")
      << fmt::format(fmt::runtime(dense_call_source), fmt::arg("example", emission.example),
                     fmt::arg("name", request.name), fmt::arg("arguments", fmt::join(arguments, ", ")),
                     fmt::arg("stream", request.target == Target::cuda ? ", nullptr" : ""));
  const std::string shared = folder / "check.so";
  // The function's name may be one of this program's too.
  run_program({native_compiler(), "-shared", "-fPIC", "-Wl,-Bsymbolic", folder / "check.cpp", object,
               "-lpthread", "-ldl", "-o", shared});
  void* const handle = dlopen(shared.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) fail("the emitted library cannot be loaded: {}", dlerror());
  return reinterpret_cast<DenseCall*>(dlsym(handle, "dense_call"));
}

}  // namespace

void check_emitted(const Request& request, const Emission& emission, const WorkFolder& folder,
                   const std::string& object) {
  DenseCall* const call = load(request, emission, folder, object);
  const Memory memory = request.target == Target::cuda ? Memory::cuda : Memory::host;
  Json description = request.problem;
  const std::int64_t own = description["size"][0], height = description["size"][1];
  const std::int64_t taps = description.contains("kernel") ? std::ssize(description["kernel"][0]) : 0;
  for (const std::int64_t width : {own, own + 37, taps + 3}) {
    description["size"][0] = width;
    const auto problem = Problem::from(description);
    const Array expected = problem->prepare(memory, true).result({});
    const Array in = bench::random_array({height, width, problem->channels()}, problem->dtype(), memory);
    Array out(expected.shape(), problem->out_dtype(), memory),
        on_host(expected.shape(), problem->out_dtype());
    const char* const error =
        call(in.data(), width, height, in.view().strides.row, out.data(), out.view().strides.row);
    copy(out.view(), on_host.view());
    const std::string difference =
        error != nullptr ? error : first_difference(on_host, expected, problem->tolerance());
    if (!difference.empty())
      fail("the library came out wrong for {}x{}, and was not written: {}. Try other knobs", width, height,
           difference);
  }
}

}  // namespace halokit::explore
