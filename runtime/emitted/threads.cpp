#include "emitted/threads.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>

#include "core/thread_pool.h"

namespace halokit::emitted {
namespace {

/// Tasks that any number of threads take in turn.
struct Loop {
  std::int64_t count;
  void (*task)(void*, std::int64_t);
  void* job;
  std::atomic<std::int64_t> next{0};

  void work() {
    for (std::int64_t index = next++; index < count; index = next++) task(job, index);
  }
};

/// It helps with one loop at a time.
struct Pool {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t called = PTHREAD_COND_INITIALIZER;
  pthread_cond_t idle = PTHREAD_COND_INITIALIZER;
  Loop* loop = nullptr;
  int wanted = 0;  ///< More helpers for the loop.
  int working = 0;
  int started = 0;
  bool ending = false;
} pool;

pthread_t helpers[max_threads];

void* help(void* /*unused*/) {
  pthread_mutex_lock(&pool.mutex);
  while (!pool.ending) {
    if (pool.wanted == 0) {
      pthread_cond_wait(&pool.called, &pool.mutex);
      continue;
    }
    --pool.wanted;
    ++pool.working;
    pthread_mutex_unlock(&pool.mutex);
    pool.loop->work();
    pthread_mutex_lock(&pool.mutex);
    if (--pool.working == 0) pthread_cond_signal(&pool.idle);
  }
  pthread_mutex_unlock(&pool.mutex);
  return nullptr;
}

/// Returns false if another call has the helpers.
bool call_helpers(Loop& loop, int count) {
  pthread_mutex_lock(&pool.mutex);
  const bool is_free = pool.loop == nullptr && !pool.ending;
  if (is_free) {
    while (pool.started < count && pthread_create(&helpers[pool.started], nullptr, help, nullptr) == 0)
      ++pool.started;
    pool.loop = &loop;
    pool.wanted = count;
    pthread_cond_broadcast(&pool.called);
  }
  pthread_mutex_unlock(&pool.mutex);
  return is_free;
}

/// Those that have not woken by now are not waited for.
void dismiss_helpers() {
  pthread_mutex_lock(&pool.mutex);
  pool.wanted = 0;
  while (pool.working > 0) pthread_cond_wait(&pool.idle, &pool.mutex);
  pool.loop = nullptr;
  pthread_mutex_unlock(&pool.mutex);
}

/// A forked child has none of the helpers.
[[gnu::constructor]] void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] { pool = Pool(); });
}

/// Their code goes away if the library is in a shared object that is closed.
[[gnu::destructor]] void end_helpers() {
  pthread_mutex_lock(&pool.mutex);
  pool.ending = true;
  pthread_cond_broadcast(&pool.called);
  pthread_mutex_unlock(&pool.mutex);
  for (int i = 0; i < pool.started; ++i) pthread_join(helpers[i], nullptr);
}

}  // namespace

void run_tasks(const Run& run, std::int64_t count, int workers, void (*task)(void*, std::int64_t),
               void* job) {
  Loop loop{count, task, job};
  workers = static_cast<int>(std::min<std::int64_t>(count, workers));
  if (workers > 1 && run.threads.parallel_for != nullptr)
    return run.threads.parallel_for(
        run.threads.pool, workers, [](void* shared, int) { static_cast<Loop*>(shared)->work(); }, &loop);
  const bool is_helped = workers > 1 && call_helpers(loop, workers - 1);
  loop.work();
  if (is_helped) dismiss_helpers();
}

}  // namespace halokit::emitted
