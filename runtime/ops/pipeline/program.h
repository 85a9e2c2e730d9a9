#pragma once

#include <sys/types.h>

#include <atomic>
#include <map>
#include <memory>

#include "exec/call.h"
#include "halokit/pipeline.h"
#include "ops/pipeline/plan.h"
#include "specialized/kernel_file.h"

namespace halokit {

/// A pipeline's text, what it says, and its kernels so far. Any thread may use it.
class Pipeline::Program {
 public:
  /// A kernel, and the plan that its knobs give.
  struct Compiled {
    pipelines::Plan plan;
    const Specialized& kernel;
  };

  explicit Program(std::string source);

  const std::string text;
  const pipelines::Graph graph;
  const std::vector<pipelines::FilterStage> filters;

  /// The values of the parameters in their order. Throws for a name that is none of theirs, and for a count
  /// that no loop can take.
  [[nodiscard]] std::vector<double> parameter_values(const Parameters& given) const;

  /// The most pixels that an output reads to either side of its own. Throws for a warp that is not fused.
  [[nodiscard]] Offset halo(const Parameters& given) const;

  /// What its kernel is cached under. Names, defaults and comments have no part in it.
  [[nodiscard]] std::string key(const pipelines::Signature& signature) const;

  [[nodiscard]] pipelines::Plan plan(const pipelines::Signature& signature, Target target,
                                     std::span<const Setting> knobs) const;

  /// The kernel for this call: one that it brings, or one from this object or the cache, or else a new one,
  /// which is checked with those values of the parameters.
  [[nodiscard]] std::shared_ptr<const Compiled> compiled(const Call& call,
                                                         const pipelines::Signature& signature,
                                                         std::span<const double> parameters) const;

 private:
  [[nodiscard]] std::shared_ptr<const Compiled> with_plan(const Call& call,
                                                          const pipelines::Signature& signature,
                                                          const Specialized& kernel) const;
  [[nodiscard]] std::shared_ptr<const Compiled> compile(const Call& call,
                                                        const pipelines::Signature& signature,
                                                        std::span<const double> parameters) const;

  std::string hash_;
  /// By signature, target, GPU and the kernel that the call brought. The process-wide lock guards it.
  mutable std::map<std::tuple<std::string, Target, const void*, const void*>, std::shared_ptr<const Compiled>>
      known_;
  /// The process in which a thread is getting a kernel, or 0. Unlike a mutex, it holds up no forked child.
  mutable std::atomic<pid_t> loading_ = 0;
};

/// Why this installation cannot compile a pipeline; empty if it can.
std::string pipeline_compiler_problem();

}  // namespace halokit
