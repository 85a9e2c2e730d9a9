#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/measure.h"

namespace halokit::bench {

/// A job with its data in place.
struct Job {
  std::string problem;
  std::function<void(const Execution&)> run;
  std::int64_t bytes = 0;  ///< The input and the output, once each.
  DType arithmetic = DType::float32;
};

struct Case {
  std::string name;
  std::function<Job(Device)> prepare;  ///< Sizes may depend on the device.
  bool standard = true;                ///< Runs when no case is named.
};

std::vector<Case> convolve_cases();
std::vector<Case> match_cases();
std::vector<Case> piv_cases();
std::vector<Case> rotate_cases();
std::vector<Case> stencil_cases();
std::vector<Case> fir_cases();
std::vector<Case> batch_cases();
std::vector<Case> everyday_cases();

}  // namespace halokit::bench
