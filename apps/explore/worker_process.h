#pragma once

#include "explore/problem.h"
#include "specialized/child.h"

namespace halokit::explore {

/// How kernels of about so many seconds are raced.
struct Turns {
  Turns(double seconds, bool on_gpu)
      // A GPU's turn must queue many runs for each wait.
      : count(seconds > 0.1              ? 1
              : seconds > 0.01 || on_gpu ? 3
                                         : 7),
        budget(on_gpu ? 0.02 : std::clamp(10 * seconds, 1e-3, 5e-3)),
        total(count * (std::max(budget, 3 * seconds) + 2 * seconds)) {}

  int count;
  double budget;  ///< Of each.
  double total;   ///< What one kernel's take together, with warming up.
};

/// The process that runs the problem. It is started again after a candidate crashes or hangs.
class WorkerProcess {
 public:
  /// Throws if the problem cannot be set up. A pipeline has a `default_kernel` in place of a shipped one.
  WorkerProcess(const Problem& problem, Target target, int threads,
                const std::filesystem::path& default_kernel = {});

  [[nodiscard]] const std::string& hardware() const { return hardware_; }
  [[nodiscard]] double start_seconds() const { return start_seconds_; }

  /// The next request goes to a new process.
  void restart() { child_.reset(); }

  /// The worker's reply, or the status "crashed" or "hung" with a message.
  Json ask(const Json& request, double seconds);

  /// Likewise, but throws the message of a failure.
  Json require(const Json& request);

 private:
  Json exchange(const Json& request, double seconds);

  Json setup_;
  std::optional<Child> child_;
  std::string hardware_;
  double start_seconds_;
};

}  // namespace halokit::explore
