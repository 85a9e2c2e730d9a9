#pragma once

#include "exec/call.h"

namespace halokit {

/// For a public operation that is one step of another: it runs where that call does, and reports nothing.
class NestedExecution {
 public:
  explicit NestedExecution(const Call& call)
      : overrides_{.cpu_level = call.overrides->cpu_level, .without_cufft = call.overrides->without_cufft},
        execution_{call.on_gpu() ? Device::cuda : Device::cpu,
                   call.threads,
                   call.queue.stream,
                   nullptr,
                   call.cancel,
                   &overrides_} {}
  NestedExecution(const NestedExecution&) = delete;
  NestedExecution& operator=(const NestedExecution&) = delete;

  operator const Execution&() const { return execution_; }

 private:
  Overrides overrides_;
  Execution execution_;
};

}  // namespace halokit
