#pragma once

#include "generators/common/dft.h"

namespace halokit::algorithms {

struct DepthProduct {
  Halide::RDom taps;                ///< x: in a band; y: which band.
  Halide::Func window{"window"};    ///< The spectra, continued by the border.
  Halide::Func weights{"weights"};  ///< The kernel's.
  Halide::Func sum{"sum"};          ///< (lane, block, z): the real and the imaginary part.
  Halide::Func output{"product"};
};

/// Correlates the spectra of planes along z, frequency by frequency:
///   output(z) = scale * sum over k of spectra(slots(z + k)) * conjugate(kernel(k)).
/// All are indexed (lane, part, block, plane), as in `multiply_spectra`. The kernel has whole bands of
/// planes.
inline DepthProduct correlate_spectra(const Halide::Func& spectra, const Halide::Expr& planes,
                                      const Halide::Func& slots, const Halide::Func& kernel,
                                      const Halide::Expr& bands, int band, const Halide::Expr& scale) {
  const Halide::Var lane("lane"), part("part"), block("block"), z("z");
  DepthProduct stages{Halide::RDom(0, band, 0, bands, "taps")};
  stages.window(lane, part, block, z) =
      spectra(lane, part, block, unsafe_promise_clamped(slots(z), 0, planes - 1));
  stages.weights(lane, part, block, z) = kernel(lane, part, block, z);

  const Halide::Expr k = stages.taps.y * band + stages.taps.x, zero = Halide::cast(spectra.type(), 0);
  const Complex sample{stages.window(lane, 0, block, z + k), stages.window(lane, 1, block, z + k)};
  const Complex weight{stages.weights(lane, 0, block, k), stages.weights(lane, 1, block, k)};
  stages.sum(lane, block, z) = {zero, zero};
  const Halide::Tuple so_far = stages.sum(lane, block, z);
  stages.sum(lane, block, z) = {so_far[0] + sample.re * weight.re + sample.im * weight.im,
                                so_far[1] + sample.im * weight.re - sample.re * weight.im};
  stages.output(lane, part, block, z) = scale * mux(part, so_far);
  return stages;
}

}  // namespace halokit::algorithms
