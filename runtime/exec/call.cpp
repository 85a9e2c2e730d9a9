#include "exec/call.h"

#include "core/cpu.h"
#include "specialized/cache.h"

namespace halokit {

Call Call::on_cpu(const Execution& execution) {
  if (execution.threads < 0 || execution.threads > max_threads) {
    fail("threads must be from 0 to {}, not {}", max_threads, execution.threads);
  }
  return Call{.threads = execution.threads > 0 ? execution.threads : default_threads(),
              .overrides = execution.overrides != nullptr ? execution.overrides : &no_overrides(),
              .cancel = execution.cancel}
      .on_host();
}

Call Call::on_host() const {
  return {std::min(cpu_level(), overrides->cpu_level.value_or(Target::avx512)),
          threads,
          {},
          nullptr,
          overrides,
          cancel};
}

bool Call::can_run(const VariantInfo& variant) const {
  if (!on_gpu()) return variant.target <= target && (!variant.needs_vnni || has_vnni());
  return variant.target == Target::cuda &&
         variant.read_knobs<schedules::LaunchKnobs>().shared_kib * 1024 <= queue.gpu->shared_bytes;
}

void Call::wait() const {
  check_may_wait();
  if (on_gpu()) cuda::synchronize(queue);
}

void Call::check_may_wait(std::string_view why) const {
  if (captured)
    fail(ErrorKind::device, "this call cannot be captured in a CUDA graph: it waits for the GPU {}", why);
}

bool Call::may_be_specialized() const {
  return overrides->find_specialized || (overrides->variant.empty() && !cache::is_empty());
}

const Specialized* Call::look_up_specialized(const ProblemKey& key) const {
  const Specialized* const found =
      overrides->find_specialized ? overrides->find_specialized(key) : cache::find(target, queue.gpu, key);
  return found != nullptr && !found->algorithm.empty() && can_run(found->general) ? found : nullptr;
}

}  // namespace halokit
