#pragma once

#include <type_traits>

#include "core/fail.h"
#include "core/names.h"
#include "core/overrides.h"
#include "core/stopwatch.h"
#include "core/thread_pool.h"
#include "core/variant.h"
#include "cuda/gpu.h"
#include "halokit/execution.h"
#include "specialized/specialized.h"

namespace halokit {

/// All that the kernels of one public call run by. A small value: copy it to change the stream or the
/// threads.
struct Call {
  /// On the CPU, whatever device `execution` names.
  static Call on_cpu(const Execution& execution = {});

  Target target = Target::baseline;
  int threads = 1;
  cuda::Queue queue{};
  Report* report = nullptr;
  const Overrides* overrides = &no_overrides();
  const CancelToken* cancel = nullptr;
  bool lasting = false;   ///< Its scratch arrays outlive the stream, as a plan's do.
  bool captured = false;  ///< Its stream is being captured in a CUDA graph, so it cannot wait.

  [[nodiscard]] bool on_gpu() const { return target == Target::cuda; }
  [[nodiscard]] Memory memory() const { return on_gpu() ? Memory::cuda : Memory::host; }

  /// For the host's share of a CUDA call.
  [[nodiscard]] Call on_host() const;
  /// For work on data in `place`, which may be on the host though the call is on a GPU.
  [[nodiscard]] Call beside(Memory place) const { return place == memory() ? unreported() : on_host(); }
  /// For inner steps, whose transfers are not the call's own.
  [[nodiscard]] Call unreported() const {
    Call inner = *this;
    inner.report = nullptr;
    return inner;
  }
  /// For one task of a loop that is already parallel.
  [[nodiscard]] Call serial() const {
    return {target, 1, queue, nullptr, overrides, cancel, false, captured};
  }
  [[nodiscard]] Call on(cuda::Queue other) const {
    return {target, threads, other, nullptr, overrides, cancel};
  }

  /// Runs `task(0)` to `task(count - 1)` on `workers` threads, until the call is cancelled.
  template <class Task>
  void parallel_for(std::int64_t count, int workers, const Task& task) const {
    if (overrides->parallel_for) return overrides->parallel_for(count, workers, std::cref(task));
    halokit::parallel_for(count, workers, task, cancel);
  }

  /// `usual`, unless a test asks for smaller chunks.
  [[nodiscard]] std::int64_t chunk_bytes(std::int64_t usual) const {
    return overrides->chunk_bytes > 0 ? overrides->chunk_bytes : usual;
  }

  [[nodiscard]] bool can_run(const VariantInfo& variant) const;

  /// The first variant of `table` that has the type, runs here and suits the problem, or null. `facts` are
  /// the kernel's `Facts`, or a function from its knobs to them.
  template <class Entry, class Facts = typename Entry::Facts>
  [[nodiscard]] const Entry* find(std::span<const Entry> table, DType dtype, const Facts& facts = {}) const {
    const Entry* suiting = nullptr;
    for (const Entry& variant : table) {
      if (variant.dtype != dtype || !can_run(variant)) continue;
      const typename Entry::Facts problem = facts_for(variant, facts);
      if (variant.name == overrides->variant && variant.knobs.can_take(problem)) return &variant;
      if (suiting == nullptr && variant.suits(problem)) suiting = &variant;
      if (suiting != nullptr && overrides->variant.empty()) break;
    }
    return suiting;
  }

  /// The same for a table that ends each target with a general variant.
  template <class Entry, class Facts = typename Entry::Facts>
  [[nodiscard]] const Entry& choose(std::span<const Entry> table, DType dtype,
                                    const Facts& facts = {}) const {
    if (const Entry* const variant = find(table, dtype, facts)) return *variant;
    fail(ErrorKind::device, "this build has no {} kernel for {}", name_of(target), name_of(dtype));
  }

  /// A specialized kernel comes first, if there is one and it can take the problem.
  template <class Entry, class Facts = typename Entry::Facts>
  [[nodiscard]] Entry choose(std::span<const Entry> table, DType dtype, const Facts& facts,
                             const Specialized* specialized) const {
    if (specialized != nullptr) {
      const auto variant = specialized->as<Entry>();
      if (variant.knobs.can_take(facts_for(variant, facts))) return variant;
    }
    return choose(table, dtype, facts);
  }

  /// Null if the shipped variants are to run. The key is made only if anything could be found.
  template <class MakeKey>
  [[nodiscard]] const Specialized* find_specialized(MakeKey&& make_key) const {
    return may_be_specialized() ? look_up_specialized(make_key()) : nullptr;
  }

  /// Waits for the stream, if the call is on a GPU.
  void wait() const;
  /// Throws under capture, where waiting would ruin the graph. `why` ends the sentence "it waits for the
  /// GPU".
  void check_may_wait(std::string_view why = "to read a result") const;
  /// Under capture, makes the graph keep what its kernels read.
  void keep(const std::shared_ptr<const void>& needed) const {
    if (captured) cuda::keep_for_graph(queue, needed);
  }

  /// Runs `work`. If there is a report, waits for it and adds its time to `seconds`.
  template <class Work>
  void timed(double Report::*seconds, Work&& work) const {
    if (report == nullptr) return work();
    wait();
    Stopwatch stopwatch;
    work();
    wait();
    report->*seconds += stopwatch.lap();
  }

 private:
  template <class Entry, class Facts>
  static typename Entry::Facts facts_for(const Entry& variant, const Facts& facts) {
    if constexpr (std::is_same_v<Facts, typename Entry::Facts>) {
      return facts;
    } else {
      return facts(variant.knobs);
    }
  }
  [[nodiscard]] bool may_be_specialized() const;
  [[nodiscard]] const Specialized* look_up_specialized(const ProblemKey& key) const;
};

}  // namespace halokit
