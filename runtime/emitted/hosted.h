#pragma once

#include <exception>
#include <mutex>

#include "core/overrides.h"
#include "emitted/threads.h"
#include "halokit/halokit.h"
#include "specialized/specialized.h"

/// For a library that holds halokit's own code for its operation, and with it the C++ runtime.
namespace halokit::emitted {

/// Calls `operation` with an `Execution` for the run. `kernel`, if there is one, does the problems whose keys
/// have that prefix.
template <class Operation>
void with_halokit(Run& run, Target target, const Specialized* kernel, std::string_view prefix,
                  const Operation& operation) {
  Overrides overrides{.find_specialized = [&](const ProblemKey& key) {
    return key.sizes.starts_with(prefix) ? kernel : nullptr;
  }};
  // No exception may pass through the caller's pool.
  const auto lent_loop = [&](std::int64_t count, int workers, const std::function<void(std::int64_t)>& task) {
    std::mutex mutex;
    std::exception_ptr failure;
    parallel_for(run, count, workers, [&](std::int64_t index) {
      try {
        task(index);
      } catch (...) {
        const std::lock_guard lock(mutex);
        failure = std::current_exception();
      }
    });
    if (failure) std::rethrow_exception(failure);
  };
  if (run.threads.parallel_for != nullptr) overrides.parallel_for = lent_loop;
  operation(Execution{target == Target::cuda ? Device::cuda : Device::cpu, run.threads.count, run.stream,
                      nullptr, nullptr, &overrides});
}

}  // namespace halokit::emitted
