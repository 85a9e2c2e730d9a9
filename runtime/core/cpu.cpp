#include "core/cpu.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

#include "core/fail.h"
#include "core/names.h"
#include "core/process_wide.h"

namespace halokit {
namespace {

Target supported_level() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Target::baseline;
  const bool skylake = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                       __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                       __builtin_cpu_supports("avx512dq");
  return skylake ? Target::avx512 : Target::avx2;
#else
  return Target::baseline;
#endif
}

Target allowed_level() {
  const char* name = std::getenv("HALOKIT_CPU_LEVEL");
  if (name == nullptr || *name == '\0') return Target::avx512;
  for (const Target level : {Target::baseline, Target::avx2, Target::avx512}) {
    if (name_of(level) == name) return level;
  }
  fail("HALOKIT_CPU_LEVEL is '{}', but must be baseline, avx2 or avx512", name);
}

int affinity_threads() {
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0) return CPU_COUNT(&mask);
  return static_cast<int>(std::thread::hardware_concurrency());
}

/// Processors' worth of time that this process's control groups allow. "max" and -1 mean no limit.
double quota_processors() {
  namespace fs = std::filesystem;
  double least = std::numeric_limits<int>::max();
  const auto consider = [&](std::istream& quota_file, std::istream& period_file) {
    double quota = 0;
    double period = 0;
    if (quota_file >> quota && period_file >> period && quota > 0) least = std::min(least, quota / period);
  };

  std::ifstream v1_quota("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
  std::ifstream v1_period("/sys/fs/cgroup/cpu/cpu.cfs_period_us");
  consider(v1_quota, v1_period);

  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (fs::path group = line.substr(4);; group = group.parent_path()) {
      std::ifstream limit("/sys/fs/cgroup" / group / "cpu.max");
      consider(limit, limit);
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace

Target cpu_level() {
  return process_wide([] { return std::min(supported_level(), allowed_level()); });
}

bool has_vnni() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512vbmi2");
#else
  return false;
#endif
}

std::string_view dot_product_feature() {
#if defined(__x86_64__)
  const bool all = has_vnni() && __builtin_cpu_supports("avx512bf16");
  // Tuned for Intel, LLVM splits the instruction in two again.
  if (all) return __builtin_cpu_is("amd") ? "avx512_zen4-tune_znver4" : "avx512_sapphirerapids-tune_znver4";
#endif
  return {};
}

const std::string& processor_name() {
  return process_wide([] {
    std::ifstream description("/proc/cpuinfo");
    for (std::string line; std::getline(description, line);) {
      if (line.starts_with("model name")) return line.substr(std::min(line.find(':') + 2, line.size()));
    }
    return std::string("unknown");
  });
}

int default_threads() {
  const int quota = process_wide([] { return static_cast<int>(std::ceil(quota_processors())); });
  return std::max(1, std::min(affinity_threads(), quota));
}

}  // namespace halokit
