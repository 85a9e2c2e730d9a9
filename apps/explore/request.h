#pragma once

#include <filesystem>
#include <optional>

#include "core/cpu.h"
#include "explore/problem.h"

namespace halokit::explore {

/// What `explore` or `specialize` is asked for.
struct Request {
  Json problem = Json::object();
  std::string problem_words;         ///< The problem and the target, as a shell would take them again.
  bool free_size = false;            ///< The problem's size is only an example.
  Target target = Target::baseline;  ///< For Arm, the level whose knobs it takes.
  std::string halide_target;         ///< In place of the target's usual one.
  int threads = 1;
  bool has_threads = false;  ///< The user gave their number.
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

  [[nodiscard]] bool is_for_arm() const { return halide_target.starts_with("arm-"); }
  /// Whether this machine can run the target.
  [[nodiscard]] bool runs_here() const {
    return !is_for_arm() && (target == Target::cuda ? cuda_info().problem.empty() : target <= cpu_level());
  }
  /// Whether the user named the points to try.
  [[nodiscard]] bool lists_knobs() const {
    return std::ranges::any_of(knobs, [](const auto& knob) { return knob.second.size() > 1; });
  }
};

}  // namespace halokit::explore
