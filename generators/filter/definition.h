#pragma once

#include <map>
#include <vector>

#include "generators/common/definition.h"

namespace halokit::definitions {

struct Kernel {
  Func taps;  ///< (i, j)
  Expr columns, rows;
  Expr anchor_x, anchor_y;  ///< The tap that lies on the output's own pixel.
};

/// out(x, y) = sum over (i, j) of taps(i, j) * image(x - anchor_x + i, y - anchor_y + j)
inline Func correlate(const Func& image, const Kernel& kernel) {
  const Var x("x"), y("y");
  const RDom r(0, kernel.columns, 0, kernel.rows);
  Func out("correlated");
  out(x, y, _) = sum(image(x - kernel.anchor_x + r.x, y - kernel.anchor_y + r.y, _) * kernel.taps(r.x, r.y));
  return out;
}

/// Taps that are known when the pipeline is compiled.
struct ConstantKernel {
  std::vector<std::vector<double>> taps;  ///< Row by row.
  int anchor_x = 0, anchor_y = 0;
  int spacing = 1;  ///< From one pixel to the next, in a row of interleaved channels.
  /// Stands for a tap of 0, if a NaN under that is to reach the output. The compiler must not know its value.
  Expr zero = {};
};

/// The same sum written out. Samples under equal taps are added first.
inline Func correlate_constant(const Func& image, const ConstantKernel& kernel) {
  const Var x("x"), y("y");
  std::map<double, Expr> under;
  for (int j = 0; j < std::ssize(kernel.taps); ++j) {
    for (int i = 0; i < std::ssize(kernel.taps[j]); ++i) {
      const Expr sample = image(x + (i - kernel.anchor_x) * kernel.spacing, y + j - kernel.anchor_y, _);
      Expr& samples = under[kernel.taps[j][i]];
      samples = samples.defined() ? samples + sample : sample;
    }
  }
  Expr total = cast(image.type(), 0);
  for (const auto& [tap, samples] : under)
    total += samples * (tap == 0 && kernel.zero.defined() ? kernel.zero
                                                          : Halide::Internal::make_const(image.type(), tap));
  Func out("correlated");
  out(x, y, _) = total;
  return out;
}

/// out(x, y) = sum over (i, j) of taps(i, j) * image(x + anchor_x - i, y + anchor_y - j)
inline Func convolve(const Func& image, const Kernel& kernel) {
  const Var x("x"), y("y");
  const RDom r(0, kernel.columns, 0, kernel.rows);
  Func out("convolved");
  out(x, y, _) = sum(image(x + kernel.anchor_x - r.x, y + kernel.anchor_y - r.y, _) * kernel.taps(r.x, r.y));
  return out;
}

}  // namespace halokit::definitions
