#include "bench/suite.h"

#include <algorithm>
#include <cstdio>

#include "bench/cases.h"
#include "bench/results.h"
#include "core/fail.h"
#include "core/stopwatch.h"

namespace halokit::bench {
namespace {

std::vector<Case> all_cases() {
  std::vector<Case> all;
  for (const auto& cases : {convolve_cases(), rotate_cases(), stencil_cases(), fir_cases(), match_cases(),
                            piv_cases(), batch_cases(), everyday_cases()})
    all.insert(all.end(), cases.begin(), cases.end());
  return all;
}

std::vector<Case> select_cases(const std::vector<std::string>& patterns) {
  std::vector<Case> selected;
  const std::vector<Case> all = all_cases();
  const auto take = [&](auto wanted) {
    std::copy_if(all.begin(), all.end(), std::back_inserter(selected), wanted);
  };
  if (patterns.empty()) take([](const Case& candidate) { return candidate.standard; });
  for (const std::string& pattern : patterns) {
    const std::size_t before = selected.size();
    take([&](const Case& candidate) { return candidate.name == pattern; });
    if (selected.size() == before)
      take([&](const Case& candidate) { return candidate.name.starts_with(pattern); });
    if (selected.size() == before) fail("bench: no case begins with '{}'; --list shows them", pattern);
  }
  return selected;
}

Json measure_case(const Case& benchmark, const Execution& execution, const Limits& limits) {
  const Job job = benchmark.prepare(execution.device);
  const double seconds =
      median_seconds([&] { job.run(execution); }, execution.device, benchmark.standard ? 0.3 : 0.06);
  Report report;
  job.run({execution.device, execution.threads, nullptr, &report, nullptr, execution.overrides});
  const double bandwidth = static_cast<double>(job.bytes) / seconds;
  const double flops = report.flops / seconds;
  const double copy_share = bandwidth / limits.copy_bytes_per_second;
  const double fma_share =
      flops / (job.arithmetic == DType::float64 ? limits.float64_flops : limits.float32_flops);

  fmt::print("{:<29} {:<20}{:>10.4f}{:>9.1f}{:>5.0f}%{:>10.1f}{:>5.0f}%  {} {}\n", benchmark.name,
             job.problem, seconds * 1e3, bandwidth * 1e-9, copy_share * 100, flops * 1e-9, fma_share * 100,
             report.method, report.variant);
  if (report.copy_in_seconds + report.copy_out_seconds > 0) {
    fmt::print("    copy in {:.4f}, compute {:.4f}, copy out {:.4f}\n", report.copy_in_seconds * 1e3,
               report.compute_seconds * 1e3, report.copy_out_seconds * 1e3);
  }
  std::fflush(stdout);
  const Json steps{{"copy_in", report.copy_in_seconds},
                   {"compute", report.compute_seconds},
                   {"copy_out", report.copy_out_seconds}};
  return {{"case", benchmark.name},
          {"device", name_of(execution.device)},
          {"problem", job.problem},
          {"method", report.method},
          {"variant", report.variant},
          {"seconds", seconds},
          {"copy_share", copy_share},
          {"fma_share", fma_share},
          {"steps", steps}};
}

/// Loading the driver and making a context, which a process pays once. 0 if no GPU is to be measured.
double start_cuda(const Execution& execution) {
  Stopwatch stopwatch;
  if (devices_for(execution).back() != Device::cuda) return 0;
  const Array first({1, 1}, DType::uint8, Memory::cuda);
  return stopwatch.lap();
}

}  // namespace

void list_cases() {
  for (const Case& benchmark : all_cases()) fmt::print("{}\n", benchmark.name);
}

void run_suite(const Request& request) {
  const std::vector<Case> cases = select_cases(request.patterns);
  const double cuda_startup = start_cuda(request.execution);
  Results results(request.json, request.execution);
  for (const Device device : devices_for(request.execution)) {
    const Execution execution{
        .device = device, .threads = request.execution.threads, .overrides = request.execution.overrides};
    const Limits limits = measure_limits(execution);
    fmt::print("{}: copy {:.1f} GB/s, FMA {:.0f} GFLOP/s in float32 and {:.0f} in float64\n", name_of(device),
               limits.copy_bytes_per_second * 1e-9, limits.float32_flops * 1e-9, limits.float64_flops * 1e-9);
    const double startup = device == Device::cuda ? cuda_startup : 0;
    if (startup > 0) fmt::print("cuda: start-up {:.0f} ms\n", startup * 1e3);
    results.add("limits", {{"device", name_of(device)},
                           {"startup_seconds", startup},
                           {"copy_bytes_per_second", limits.copy_bytes_per_second},
                           {"float32_flops", limits.float32_flops},
                           {"float64_flops", limits.float64_flops}});
    fmt::print("{:<29} {:<20}{:>10}{:>9}{:>6}{:>10}{:>6}\n", "case", "problem", "ms", "GB/s", "copy",
               "GFLOP/s", "FMA");
    for (const Case& benchmark : cases) results.add("results", measure_case(benchmark, execution, limits));
  }
}

}  // namespace halokit::bench
