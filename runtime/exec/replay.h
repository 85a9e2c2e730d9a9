#pragma once

#include <memory>

#include "exec/kernel.h"

namespace halokit {

/// A call that has been checked, planned and run once. It can run again on other arrays with the same shapes,
/// strides and types, on the same device, without any of that work. Any thread may run it.
class Replay {
 public:
  Replay() = default;
  /// `call` has run the kernel on the job, which lies in its memory.
  Replay(const Call& call, std::shared_ptr<const Kernel> kernel, const Job& job);

  /// Whether it is of a call on these very arrays.
  [[nodiscard]] bool was_on(const void* in, const void* out,
                            const std::array<const void*, 3>& operands) const {
    return kernel_ && job_.in.data == in && job_.out.data == out && kernel_->traits().operands == operands;
  }

  /// Returns false, having done nothing, if a new call might take another device. Of `execution`, only the
  /// threads, the stream and the token matter.
  [[nodiscard]] bool run(const void* in, void* out, Execution execution) const;

 private:
  std::shared_ptr<const Kernel> kernel_;
  Job job_;
  const cuda::Gpu* gpu_ = nullptr;
  bool cuda_had_started_ = false;
};

}  // namespace halokit
