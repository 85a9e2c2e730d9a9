#pragma once

#include "exec/executor.h"
#include "ops/piv/vector_planes.h"

namespace halokit {

/// PIV on frames of one shape, with one set of options.
class PivJob {
 public:
  /// A job that is `lasting` may outlive the stream of its first run. The others are as for `PivPlan`.
  PivJob(Shape frame, const PivOptions& options, std::int64_t expected_pairs, const Execution& execution,
         bool lasting);

  /// The field of the windows for each pair. With `dense`, that gets the channels of `PivPlan::run_dense` for
  /// each.
  VectorPlanes run(const ConstBatch& a, const ConstBatch& b, const std::optional<Batch>& dense,
                   const Execution& execution);

  /// The same, as the pairs of `out` from `place` on.
  void run(const ConstBatch& a, const ConstBatch& b, const std::optional<Batch>& dense,
           const Execution& execution, VectorPlanes& out, std::int64_t place);

  VectorPlanes run_ensemble(std::int64_t pairs, const PivPlan::PairSource& source,
                            const Execution& execution);

  [[nodiscard]] const PivSettings& settings() const { return settings_; }

 private:
  void check(const ConstView& a, const ConstView& b) const;
  /// Runs `body(executor)` on the device that suits so many pairs like `first`.
  template <class Body>
  void on_device(const ConstView& first, std::int64_t pairs, Execution execution, const Body& body);
  /// The settings', or else `zeros` for each row.
  ConstView offsets(const Call& call, std::optional<Scratch>& passing, const View& zeros);

  PivSettings settings_;
  std::int64_t expected_pairs_;
  Execution planned_;
  bool lasting_;
  std::optional<const cuda::Gpu*> gpu_;  ///< Of the last run; null for the host.
  std::optional<Scratch> offsets_;       ///< On that GPU.
};

}  // namespace halokit
