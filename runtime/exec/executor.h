#pragma once

#include <deque>
#include <optional>

#include "core/batches.h"
#include "exec/cost_model.h"
#include "exec/kernel.h"

namespace halokit {

/// Host data that would pass through the GPU.
struct Traffic {
  std::int64_t bytes = 0;  ///< Both ways together.
  double calls = 1;        ///< Like this one, over which the start-up of CUDA is spread.
  /// An output overwrites an input. The call could then not start again on the CPU, so it starts there.
  bool in_place = false;

  static Traffic of(const Batches& batches) {
    return {.bytes = bytes_of(batches.in()) + bytes_of(batches.out()),
            .in_place = batches.overwrites_input()};
  }
};

/// Whether a CUDA graph can capture an operation on GPU data. It must then neither wait for the GPU nor keep
/// state on the host.
enum class Capture { refused, allowed };

/// Carries out one public call. It chooses the device, keeps a GPU's context current while it lives, and
/// fills the report.
class Executor {
 public:
  /// `data` is the main input. Under `Device::automatic` it stays where it is. `holder` is its GPU, if known.
  Executor(const Execution& execution, const ConstView& data, Capture capture = Capture::refused,
           const cuda::Gpu* holder = nullptr);

  /// Returns `body(executor)`. Under `Device::automatic`, host data goes to a GPU if that saves more than the
  /// transfers and the start-up cost; if the GPU then fails or is full, `body` runs again on the CPU.
  ///
  /// `cost(cpu, on_gpu)` gives the `Cost` on either device; CUDA may not have started, so it gets a call on
  /// the CPU for both.
  template <class Estimate, class Body>
  static auto on_best_device(const Execution& execution, const ConstView& data, Traffic traffic,
                             const Estimate& cost, Capture capture, const Body& body) {
    const bool is_free = execution.device == Device::automatic && data.memory == Memory::host;
    if (is_free && !traffic.in_place && gpu_pays(Call::on_cpu(execution), traffic, std::cref(cost))) {
      try {
        Execution offloaded = execution;
        offloaded.device = Device::cuda;
        return body(Executor(offloaded, data, capture));
      } catch (const Error& error) {
        if (!is_gpu_failure(error)) throw;
      }
    }
    return body(Executor(execution, data, capture));
  }

  /// Whether the CPU might succeed where a call on the GPU threw this.
  static bool is_gpu_failure(const Error& error) {
    return error.kind() == ErrorKind::device || error.kind() == ErrorKind::out_of_memory;
  }

  [[nodiscard]] const Call& call() const { return call_; }

  /// Throws unless `view` is in the same memory as the main input.
  void check_beside_input(const ConstView& view, std::string_view what) const;

  /// Runs the kernel on every batch. `job` has all but the arrays.
  void run(const Kernel& kernel, const Batches& batches, Job job = {}) const;
  /// The same, for a kernel that a `Replay` may keep.
  void run(std::shared_ptr<const Kernel> kernel, const Batches& batches, Job job = {}) const;

  /// Runs `work`, and reports the time as computing unless `work` reported its own.
  template <class Body>
  void timed(Body&& work) const {
    if (call_.report == nullptr) return work();
    call_.wait();
    Stopwatch stopwatch;
    work();
    call_.wait();
    if (call_.report->compute_seconds == 0) call_.report->compute_seconds = stopwatch.lap();
  }

 private:
  static bool gpu_pays(const Call& cpu, Traffic traffic, const std::function<Cost(const Call&, bool)>& cost);
  void check_capture(Capture capture) const;

  Call call_;
  Memory memory_ = Memory::host;
  std::optional<cuda::CurrentGpu> current_gpu_;
};

/// Runs a job of any size, layout and type, on host data too if the call is on a GPU. Its output may overlap
/// its input.
void execute(const Call& call, const Kernel& kernel, const Job& job);

/// Past this many, a thread's share of the job would take less time than handing it over.
int useful_threads(const Kernel& kernel, const Job& job);

/// Adds work on that many items to the call's report, if it has one.
void report_work(const Call& call, const Kernel& kernel, Shape out, std::int64_t items = 1);

/// One input of some batches, as it was before any output was written.
class Snapshot {
 public:
  Snapshot(const Call& call, const Batches& batches, int input = 0);
  ConstBatch operator[](std::int64_t index) const {
    return copies_ ? ConstBatch((*copies_)[index].view()) : batches_.in(index, input_);
  }

 private:
  const Batches& batches_;
  int input_;
  std::optional<std::deque<StagedInput>> copies_;
};

/// Of tasks that each touch `bytes`: on the CPU, threads take one each if they are small and many. Otherwise
/// the tasks run in turn, and the threads share every one.
bool takes_one_thread_each(const Call& call, std::int64_t tasks, std::int64_t bytes);

/// Runs `task(call, index)` for `count` independent tasks, in that way.
void for_each_task(const Call& call, std::int64_t count, std::int64_t bytes,
                   const std::function<void(const Call&, std::int64_t)>& task);

}  // namespace halokit
