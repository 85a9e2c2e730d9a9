#include "core/cpu.h"
#include "explore/builder.h"
#include "explore/explore.h"

namespace halokit::explore {

void choose_target(Request& request, const std::string& text, Device device) {
  request.target = device == Device::cuda ? Target::cuda : cpu_level();
  if (text.empty() || text == "host") return;
  const auto has = [&](Target target) { return text.find(name_of(target)) != std::string::npos; };
  request.target = has(Target::cuda)          ? Target::cuda
                   : has(Target::avx512)      ? Target::avx512
                   : has(Target::avx2)        ? Target::avx2
                   : text.starts_with("host") ? cpu_level()
                                              : Target::baseline;
  if (text == name_of(request.target)) return;

  const std::string whole = whole_halide_target(text);
  const bool is_arm = whole.starts_with("arm-64-linux");
  if (!is_arm && !whole.starts_with("x86-64-linux"))
    fail(
        "the target {:?} is not supported: use baseline, avx2, avx512, cuda, or a Halide target for "
        "x86-64-linux or arm-64-linux, on the CPU or with CUDA",
        text);
  request.halide_target = is_arm ? whole : text;
  if (!is_arm) return;
  if (request.emit.empty())
    fail("nothing can be timed here for {}: it is only for `specialize --emit`", text);
  // The schedules are written for any width of vectors, and NEON has the registers that AVX2's knobs need.
  request.target = device == Device::cuda || has(Target::cuda) ? Target::cuda : Target::avx2;
  if (request.target == Target::cuda && text.find("cuda_capability") == std::string::npos)
    request.halide_target += "-cuda-cuda_capability_75";
}

}  // namespace halokit::explore
