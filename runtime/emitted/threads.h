#pragma once

#include "emitted/run.h"

namespace halokit::emitted {

/// Runs `task(job, 0)` to `task(job, count - 1)` on up to `workers` threads: the caller's if it lends some,
/// and else the library's own.
void run_tasks(const Run& run, std::int64_t count, int workers, void (*task)(void* job, std::int64_t index),
               void* job);

template <class Task>
void parallel_for(const Run& run, std::int64_t count, int workers, Task task) {
  run_tasks(
      run, count, workers, [](void* job, std::int64_t index) { (*static_cast<Task*>(job))(index); }, &task);
}

}  // namespace halokit::emitted
