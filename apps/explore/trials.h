#pragma once

#include "explore/log.h"
#include "explore/worker_process.h"

namespace halokit::explore {

inline std::filesystem::path default_kernel_in(const std::filesystem::path& folder) {
  return std::filesystem::absolute(folder / "default");
}

/// Checks and times candidates against the shipped variants, and keeps the log.
class Trials {
 public:
  /// A pipeline has its `default_kernel_in` the `folder`.
  Trials(const Problem& problem, Target target, int threads, const std::filesystem::path& log,
         const std::filesystem::path& folder);

  /// Empty but for a pipeline.
  [[nodiscard]] const std::filesystem::path& default_kernel() const { return default_kernel_; }

  [[nodiscard]] const Log& log() const { return log_; }
  [[nodiscard]] WorkerProcess& worker() { return worker_; }
  /// The trial of the shipped variants.
  [[nodiscard]] const Json& shipped() const { return shipped_; }

  /// Checks, times and logs a candidate, unless building it gave it a status. `file` is its kernel, if it has
  /// one. With `may_drop`, one that is hopeless gets the status "slow". The search has so many seconds left.
  void run(Json candidate, const std::filesystem::path& file, bool may_drop, double seconds_left);

  /// The final: races the best three with knobs and the shipped variants. Prints the results.
  void run_final(const std::function<std::filesystem::path(const Json& trial)>& file_of);

  /// How long that takes, roughly.
  [[nodiscard]] double final_seconds() const;

 private:
  std::filesystem::path default_kernel_;
  WorkerProcess worker_;
  Log log_;
  Json shipped_;
};

}  // namespace halokit::explore
