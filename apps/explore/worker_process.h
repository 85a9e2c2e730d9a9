#pragma once

#include "explore/problem.h"
#include "specialized/child.h"

namespace halokit::explore {

/// The process that runs the problem. It is started again after a candidate crashes or hangs.
class WorkerProcess {
 public:
  /// Throws if the problem cannot be set up. A pipeline has a `default_kernel` in place of a shipped one.
  WorkerProcess(const Problem& problem, Target target, int threads,
                const std::filesystem::path& default_kernel = {});

  [[nodiscard]] const std::string& hardware() const { return hardware_; }

  /// The worker's reply, or the status "crashed" or "hung" with a message.
  Json ask(const Json& request, double seconds);

  /// Likewise, but throws the message of a failure.
  Json require(const Json& request);

 private:
  Json exchange(const Json& request, double seconds);

  Json setup_;
  std::optional<Child> child_;
  std::string hardware_;
};

}  // namespace halokit::explore
