#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "halokit/execution.h"

namespace halokit::bench {

struct Request {
  std::vector<std::string> patterns;
  std::filesystem::path json;
  Execution execution;  ///< `Device::automatic` measures the CPU, and the GPU if there is one.
  /// The sweep leaves out runs that would take longer, and larger images.
  double cap_seconds = 2;
  std::int64_t largest_side = 16384;
};

void list_cases();

/// Prints a table to standard output, a row as each case ends.
void run_suite(const Request& request);

/// Likewise for direct against FFT convolution over a range of sizes, ending each series with its crossovers.
void run_sweep(const Request& request);

}  // namespace halokit::bench
