#include "core/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#include "core/fail.h"
#include "core/process_wide.h"

namespace halokit {
namespace {

constexpr std::size_t cache_line = 64;
constexpr int max_shares = 64;

/// Each thread starts on its own share of consecutive tasks, and then takes what is left of the others'. So
/// neighbouring tiles meet in one core's cache, where the next job on the same array finds them again.
class Job {
 public:
  Job(std::int64_t count, int threads, const std::function<void(std::int64_t)>& task,
      const CancelToken* cancel)
      : task_(task), cancel_(cancel), share_count_(std::min(threads, max_shares)) {
    for (int i = 0; i < share_count_; ++i) {
      shares_[i].next.store(count * i / share_count_, std::memory_order_relaxed);
      shares_[i].end = count * (i + 1) / share_count_;
    }
  }

  template <class AfterTask>
  void drain(int own_share, const AfterTask& after_task) noexcept {
    attempt([&] {
      for (int turn = 0; turn < share_count_; ++turn) {
        Share& share = shares_[(own_share + turn) % share_count_];
        for (std::int64_t index = 0; share.next < share.end && (index = share.next++) < share.end;) {
          if (failed_) return;
          check_cancelled(cancel_);
          task_(index);
          after_task();
        }
      }
    });
  }

  void ask_token() noexcept {
    attempt([&] { check_cancelled(cancel_); });
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  /// Those that have been offered the job, and are not done with it. It is right once offers have ended.
  alignas(cache_line) std::atomic<int> helpers{0};

 private:
  struct alignas(cache_line) Share {
    std::atomic<std::int64_t> next;
    std::int64_t end;
  };

  /// A failure ends the job.
  template <class Work>
  void attempt(const Work& work) noexcept {
    try {
      work();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  std::array<Share, max_shares> shares_;
  const std::function<void(std::int64_t)>& task_;
  const CancelToken* cancel_;
  int share_count_;
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

/// Waking a sleeping thread takes tens of microseconds, so poll for a moment first.
template <class Condition>
bool poll_briefly(Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  for (int turn = 1; !condition(); ++turn) {
#if defined(__x86_64__)
    // This leaves the core to its other hardware thread.
    __builtin_ia32_pause();
#endif
    if (turn % 32 != 0) continue;
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

/// A worker's own place for a job, so that handing one out takes no lock that all threads want.
class Mailbox {
 public:
  /// Fails if the worker has a job.
  bool offer(Job& job) {
    if (!replace(nullptr, &job)) return false;
    const std::lock_guard lock(mutex_);
    offered_.notify_one();
    return true;
  }

  /// Fails if the worker has not been offered the job, or has taken it.
  bool withdraw(Job& job) { return replace(&job, nullptr); }

  /// Waits for an offer. No other comes before `finish`.
  Job& take() {
    while (true) {
      if (!poll_briefly([this] { return held_ != nullptr; })) {
        // Even an offer that is withdrawn sets the worker polling again, since more are likely to follow.
        std::unique_lock lock(mutex_);
        if (held_ == nullptr) offered_.wait(lock);
      }
      if (void* const job = held_; job != nullptr && replace(job, this)) return *static_cast<Job*>(job);
    }
  }

  void finish() { held_ = nullptr; }

 private:
  bool replace(void* expected, void* next) {
    return held_ == expected && held_.compare_exchange_strong(expected, next);
  }

  /// Nothing, a job on offer, or `this` while the worker is busy.
  alignas(cache_line) std::atomic<void*> held_{nullptr};
  alignas(cache_line) std::mutex mutex_;
  std::condition_variable offered_;
};

class Pool {
 public:
  void run(Job& job, int wanted) {
    if (workers_ < wanted) hire(wanted);
    // Workers that are busy with another caller's job are asked again after each task.
    const auto recruit = [&] {
      for (int worker = 0; wanted > 0 && worker < workers_; ++worker) {
        if (!mailboxes_[worker]->offer(job)) continue;
        --wanted;
        ++job.helpers;
      }
    };
    recruit();
    job.drain(0, recruit);
    for (int worker = 0; worker < workers_; ++worker) {
      if (mailboxes_[worker]->withdraw(job)) --job.helpers;
    }
    const auto finished = [&] { return job.helpers == 0; };
    if (poll_briefly(finished)) return;
    // A token may learn of its cancellation only on the caller's thread, as Python's does.
    while (!waited_for(finished)) job.ask_token();
  }

 private:
  template <class Condition>
  bool waited_for(const Condition& finished) {
    std::unique_lock lock(mutex_);
    return helper_left_.wait_for(lock, std::chrono::milliseconds(20), finished);
  }

  void hire(int wanted) {
    const std::lock_guard lock(mutex_);
    try {
      for (int worker = workers_; worker < wanted; worker = ++workers_) {
        mailboxes_[worker] = std::make_unique<Mailbox>();
        std::thread([this, worker] { work(worker); }).detach();
      }
    } catch (const std::system_error&) {
      // The system allows no more threads. Those that exist, and the caller, do the work.
    }
  }

  [[noreturn]] void work(int worker) {
    Mailbox& mailbox = *mailboxes_[worker];
    while (true) {
      Job& job = mailbox.take();
      job.drain(worker + 1, [] {});
      mailbox.finish();
      if (--job.helpers != 0) continue;
      const std::lock_guard lock(mutex_);
      helper_left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable helper_left_;
  std::array<std::unique_ptr<Mailbox>, max_threads> mailboxes_;
  std::atomic<int> workers_{0};
};

Pool& pool() {
  return process_wide([] { return Pool(); });
}

// A forked child has none of the workers, and starts anew.
[[maybe_unused]] const int renews_pool_in_child =
    pthread_atfork(nullptr, nullptr, [] { std::construct_at(&pool()); });

}  // namespace

void check_cancelled(const CancelToken* token) {
  if (token != nullptr && token->is_cancelled()) fail(ErrorKind::cancelled, "the call was cancelled");
}

void run_tasks(std::int64_t count, int threads, const std::function<void(std::int64_t)>& task,
               const CancelToken* cancel) {
  const auto useful = static_cast<int>(std::min<std::int64_t>({threads, max_threads, count}));
  if (useful > 1) {
    Job job(count, useful, task, cancel);
    pool().run(job, useful - 1);
    return job.rethrow_failure();
  }
  for (std::int64_t index = 0; index < count; ++index) {
    check_cancelled(cancel);
    task(index);
  }
}

}  // namespace halokit
