#pragma once

#include <cstdint>
#include <functional>

namespace halokit {

constexpr int max_threads = 1024;

void run_tasks(std::int64_t count, int threads, const std::function<void(std::int64_t)>& task);

/// Runs `task(0)` to `task(count - 1)` on up to `threads` threads, the caller among them, and rethrows the
/// first exception. Several threads may call this at once.
template <class Task>
void parallel_for(std::int64_t count, int threads, const Task& task) {
  run_tasks(count, threads, std::cref(task));  // A reference fits in the function without an allocation.
}

}  // namespace halokit
