#pragma once

#include <functional>

#include "exec/executor.h"
#include "halokit/stencil.h"
#include "ops/stencil/solver.h"

namespace halokit {

/// The arguments of a public call.
struct Iteration {
  /// The first input is the start. The second is the source, or the start again if the recurrence scales it
  /// by zero. The third says which cells are fixed, if any are.
  Batches arrays;
  std::array<std::string_view, 2> names;  ///< Of the inputs, for messages.
  Recurrence recurrence;
  std::optional<std::int64_t> iterations = {};
  std::optional<double> tolerance = {};
  int steps_per_pass = 0;
  Progress progress = {};
  bool stops_early = true;  ///< At the tolerance.
  bool wants_residual = true;
  bool needs_float64 = false;  ///< Whatever the types of the images.
  bool has_fixed_cells = false;

  /// Throws for what can be seen without reading samples.
  void validate() const;

  /// The type of the arithmetic.
  [[nodiscard]] DType dtype() const;
  /// Of one image, with a channel for each plane of all the images. A volume has a row for each of its
  /// planes.
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] Traffic traffic() const {
    return {.bytes = 2 * dense_bytes(shape(), dtype()), .in_place = arrays.overwrites_input()};
  }
};

/// The second input of an array's iteration: `for_each`, or else `for_all` repeated over the batch, or else
/// the images themselves. `what` names it.
nd::ConstView second_input(const nd::ConstView& images, const ItemAxes& axes,
                           const std::optional<nd::ConstView>& for_each,
                           const std::optional<ConstView>& for_all, std::string_view what);

/// The axes of an item. With `of_volumes` they are three, and the channels are a batch.
ItemAxes iterated_axes(const nd::ConstView& images, std::string_view what, const nd::Axes& axes,
                       bool of_volumes);

/// Runs a valid job to its end, and fills in the call's report.
Convergence iterate(const Executor& executor, const Iteration& job,
                    const std::function<std::unique_ptr<Solver>(const Workspace&)>& make_solver);

}  // namespace halokit
