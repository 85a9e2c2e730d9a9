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
};

void list_cases();

/// Prints a table to standard output, a row as each case ends.
void run_suite(const Request& request);

}  // namespace halokit::bench
