#pragma once

#include <filesystem>
#include <optional>

#include "explore/problem.h"

namespace halokit::explore {

struct Request {
  Json problem = Json::object();
  bool free_size = false;  ///< The problem's size is only an example.
  Target target = Target::baseline;
  std::string halide_target;  ///< In place of the target's usual one.
  int threads = 1;
  Space knobs;
  std::optional<double> budget;
  unsigned seed = 1;
  bool baselines = true;
  bool coefficients = false;
  std::filesystem::path log;
  std::filesystem::path pack;
  int candidates = 100;  ///< The most in a pack.
  std::filesystem::path emit;
  std::string name;
};

void explore(const Request& request);
void specialize(const Request& request);

/// Writes the kernel file of a pipeline with the default knobs, unchecked, for the library to load.
void compile_default(const Request& request, const std::filesystem::path& file);

/// Measures a pack. Its log is in its folder unless `log` is given.
void run_pack(const std::filesystem::path& folder, const std::filesystem::path& log, int threads);

/// Answers a `WorkerProcess`, a line at a time.
void serve_as_worker();

}  // namespace halokit::explore
