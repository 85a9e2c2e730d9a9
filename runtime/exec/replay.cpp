#include "exec/replay.h"

#include "exec/executor.h"

namespace halokit {

Replay::Replay(const Call& call, std::shared_ptr<const Kernel> kernel, const Job& job)
    : kernel_(std::move(kernel)), job_(job), gpu_(call.queue.gpu), cuda_had_started_(cuda::started()) {}

bool Replay::run(const void* in, void* out, Execution execution) const {
  if (cuda::started() != cuda_had_started_) return false;
  if (gpu_ != nullptr && !cuda::describe().problem.empty()) return false;  // After a fork.
  Job job = job_;
  job.in.data = in;
  job.out.data = out;
  // Asking the system for its threads would be a good part of a small call.
  if (gpu_ != nullptr || useful_threads(*kernel_, job) == 1) execution.threads = 1;
  const Executor executor(execution, job.in, Capture::allowed, gpu_);
  executor.call().keep(kernel_);
  execute(executor.call(), *kernel_, job);
  return true;
}

}  // namespace halokit
