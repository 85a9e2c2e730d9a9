#pragma once

#include "generators/common/definition.h"

namespace halokit::definitions {

/// Windows of `width` by `height`. Window (i, j) starts at (i * step_x, j * step_y).
struct WindowGrid {
  Expr width, height, step_x, step_y;
};

/// (1 - taper * t^2)^2, where t goes from -1 to 1 across a window. Pixels may be multiplied by it along each
/// axis.
inline Expr window_weight(const Expr& index, const Expr& side, const Expr& taper) {
  const Expr t = Halide::cast<float>(2 * index + 1 - side) * strict_float(1 / Halide::cast<float>(side));
  const Expr root = 1 - taper * t * t;
  return root * root;
}

/// out(u, v, i, j) = pixel (u, v) of window (i, j), less the window's mean.
inline Func centred_windows(const Func& frame, const WindowGrid& grid) {
  const Var u("u"), v("v"), i("i"), j("j");
  const RDom r(0, grid.width, 0, grid.height);
  Func windows("windows"), mean("window_mean"), out("centred");
  windows(u, v, i, j, _) = frame(i * grid.step_x + u, j * grid.step_y + v, _);
  mean(_) = sum(windows(r.x, r.y, _)) / (grid.width * grid.height);
  out(u, v, _) = windows(u, v, _) - mean(_);
  return out;
}

/// out(dx, dy, i, j) = sum over (u, v) of a(u, v) * b(u + dx, v + dy), where a and b are the centred windows
/// (i, j) of the two frames, and b is periodic. The library first pads them with zeros to a fast FFT length.
inline Func correlate_windows(const Func& first, const Func& second, const WindowGrid& grid) {
  const Var dx("dx"), dy("dy");
  const RDom r(0, grid.width, 0, grid.height);
  const Func a = centred_windows(first, grid);
  const Func b = extend(centred_windows(second, grid), {{0, grid.width}, {0, grid.height}}, abi::border_wrap);
  Func out("planes");
  out(dx, dy, _) = sum(b(r.x + dx, r.y + dy, _) * a(r.x, r.y, _));
  return out;
}

/// out(i, j) = the lag (dx, dy) of a plane's highest point, refined along each axis by
///   (ln l - ln r) / (2 ln l - 4 ln c + 2 ln r),
/// the summit of a Gaussian through it (c) and its neighbours (l, r). Those are first divided by the overlap
/// of the windows at their lag. If l or r is not positive, the logarithms are left out, which fits a
/// parabola.
inline Func find_peaks(const Func& planes, const WindowGrid& grid) {
  const RDom lags(-grid.width / 2, grid.width, -grid.height / 2, grid.height);
  Func highest("highest"), out("displacements");
  highest(_) = argmax(planes(lags.x, lags.y, _));
  const Expr dx = clamp(highest(_)[0], -grid.width / 2, grid.width / 2);
  const Expr dy = clamp(highest(_)[1], -grid.height / 2, grid.height / 2);
  const auto at = [&](const Expr& x, const Expr& y) {
    return planes(x, y, _) / ((grid.width - abs(x)) * (grid.height - abs(y)));
  };
  const auto summit = [](const Expr& l, const Expr& c, const Expr& r) {
    return (l - r) / (2 * l - 4 * c + 2 * r);
  };
  const auto offset = [&](const Expr& l, const Expr& c, const Expr& r) {
    return select(min(l, r) > 0, summit(log(l), log(c), log(r)), summit(l, c, r));
  };
  out(_) = {dx + offset(at(dx - 1, dy), at(dx, dy), at(dx + 1, dy)),
            dy + offset(at(dx, dy - 1), at(dx, dy), at(dx, dy + 1))};
  return out;
}

}  // namespace halokit::definitions
