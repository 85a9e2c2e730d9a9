#pragma once

#include <cmath>
#include <memory>

#include "ops/stencil/recurrence.h"

namespace halokit {

/// Batches of planes, one for each channel of each image, or of dense volumes. They have one shape and type,
/// in the memory of `call`. The target is apart from the others.
struct Workspace {
  Call call;
  Recurrence recurrence;
  ConstBatch start;
  ConstBatch source;
  Batch target;
  /// If some cells are fixed: the scaled source, with `abi::fixed_mark` in those.
  std::optional<ConstBatch> marked = {};
};

/// A way to the iterates of a recurrence.
class Solver {
 public:
  Solver() = default;
  virtual ~Solver() = default;
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// Goes from the iterate of `done` steps to that of `steps` more, and returns it; in the target if that is
  /// free.
  virtual ConstBatch advance(std::int64_t done, std::int64_t steps) = 0;

  /// The steps to take before the next look at the residual, which is `watched` if a tolerance waits for it.
  [[nodiscard]] virtual std::int64_t stride(std::int64_t done, bool watched) const = 0;

  /// Fills in the method and the variant, and adds the operations so far.
  virtual void describe(Report& report) const = 0;
};

/// `steps_per_pass` is a limit, or 0.
std::unique_ptr<Solver> step_solver(const Workspace& space, int steps_per_pass);

/// The same for volumes.
std::unique_ptr<Solver> volume_solver(const Workspace& space, int steps_per_pass);

/// Only for Jacobi's recurrence. With `to_limit`, any step goes all the way.
std::unique_ptr<Solver> spectral_solver(const Workspace& space, bool to_limit);

/// How many times faster `threads` threads are than one, on work that meets after each short pass.
inline double parallel_gain(int threads) { return std::pow(threads, 0.65); }

/// Estimates, fitted to an H100 and its Xeon host, for choosing a method and a device. `threads` is 0 for a
/// GPU.
double step_seconds(Shape shape, DType dtype, int taps, std::int64_t steps, int threads);
double spectral_seconds(Shape shape, DType dtype, int threads);

}  // namespace halokit
