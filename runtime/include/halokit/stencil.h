#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "halokit/border.h"
#include "halokit/execution.h"
#include "halokit/view.h"

/// Iterated 3x3 stencils, channel by channel.
///
/// The images of a call have one shape, are all on the host or all on one GPU, and may overlap. A channel has
/// fewer than 2^31 samples. Arithmetic is in float64 if any of the images is float64 or has 16 bits, else in
/// float32; e below is 2^-53 or 2^-24 accordingly. A NaN or infinity in an input is an error, as is a run
/// that overflows. To find that out, a call on the GPU waits for its stream.
namespace halokit {

struct Convergence {
  std::int64_t iterations = 0;  ///< Steps taken; 0 for `ReconstructMethod::exact`.
  /// The 2-norm of the change that one more step would make, over that of the source term, or of the first
  /// image if the source is absent or zero. For `reconstruct` that is |edges(out) - edges| / |edges|.
  double residual = 0;
  /// Whether the residual is within the tolerance or, without one, whether all steps were taken.
  bool converged = false;
};

/// Called several times a second during a long run. False ends the run, with the output as far as it got.
using Progress = std::function<bool(const Convergence&)>;

struct StencilOptions {
  /// Stops early at this residual. It is looked at more rarely as the run goes on, so the run may take an
  /// eighth more steps than it needs, or 16.
  std::optional<double> tolerance = {};
  std::optional<ConstView> source = {};
  Border border = Border::constant;  ///< Applied anew at each step. The constant is zero.
  int steps_per_pass = 0;            ///< The most steps in one pass over memory; 0 leaves it open.
  Progress progress = {};
  /// The cells where this is not zero keep the values that they start with, which sets boundary values.
  std::optional<ConstView> fixed = {};
};

/// Repeats u[y, x] = source[y, x] + sum over (j, i) of weights[j, i] * u[y + j - 1, x + i - 1], from u =
/// image.
///
/// If the magnitudes of the 3x3 weights sum to at most 1, and no sample of any step or of the source exceeds
/// m in magnitude, the result of n steps is within 12 * n * e * m of the exact one.
Convergence stencil(ConstView image, ConstView weights, View out, std::int64_t iterations,
                    const StencilOptions& options = {}, const Execution& execution = {});

/// out = (sum of the four neighbours) - 4 * image, with zeros outside. Exact for integer images.
void edges(ConstView image, View out, const Execution& execution = {});

enum class ReconstructMethod {
  automatic,  ///< `exact` without iterations or a tolerance, else the faster of `step` and `spectral`.
  step,       ///< Jacobi's method, step by step.
  spectral,   ///< The same iterate through the sine transform, at one cost for any number of steps.
  exact,      ///< The limit of the steps, through the sine transform.
};

struct ReconstructOptions {
  std::optional<std::int64_t> iterations = {};
  /// Stops at this residual; `spectral` doubles its steps until then. Without `iterations`, a run also stops
  /// when rounding keeps the residual from falling.
  std::optional<double> tolerance = {};
  ReconstructMethod method = ReconstructMethod::automatic;
  std::optional<ConstView> start = {};  ///< The first guess; by default the edge image.
  int steps_per_pass = 0;               ///< As for `stencil`. Any but 0 asks for `step`.
  Progress progress = {};
};

/// Undoes `edges`, by repeating u = (sum of the four neighbours - edges) / 4 with zeros outside.
///
/// `step` has the error bound of `stencil`. With m the largest magnitude in the edges, the start and the
/// result, and s the shorter side, `spectral` and `exact` are within (32 + 2 * s) * e * m, an empirical
/// bound. They work in float64 if s is over 4096.
Convergence reconstruct(ConstView edges, View out, const ReconstructOptions& options = {},
                        const Execution& execution = {});

}  // namespace halokit
