#pragma once

#include "halokit/stencil.h"
#include "ops/stencil/solver.h"

namespace halokit {

struct NamedView {
  ConstView view;
  std::string_view name;  ///< For messages.
};

/// The arguments of a public call.
struct Iteration {
  NamedView start;
  NamedView source;  ///< The start again, if the recurrence scales it by zero.
  View out;
  Recurrence recurrence;
  std::optional<std::int64_t> iterations = {};
  std::optional<double> tolerance = {};
  int steps_per_pass = 0;
  Progress progress = {};
  bool wants_residual = true;
  bool needs_float64 = false;  ///< Whatever the types of the images.

  /// Throws for what can be seen without reading samples.
  void validate() const;

  /// The type of the arithmetic.
  [[nodiscard]] DType dtype() const;
};

/// Whether host data is done sooner on a GPU, given the time on each device without transfers.
bool gpu_pays(const Iteration& job, int threads, double cpu_seconds, double gpu_seconds);

/// Brings a validated job to the call's device, runs it to its end and fills in the call's report.
Convergence iterate(const CallScope& scope, const Iteration& job,
                    const std::function<std::unique_ptr<Solver>(const Workspace&)>& make_solver);

}  // namespace halokit
