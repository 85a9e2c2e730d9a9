#pragma once

#include "generators/common/definition.h"

namespace halokit::definitions {

/// out(m) = sum over k of taps(k) * signal(m * decimate + delay - k)
///
/// If only the signal has a channel, all channels share the taps. If only the taps have one, they are a bank.
inline Func fir(const Func& signal, const Func& taps, const Expr& length, const Expr& decimate = 1,
                const Expr& delay = 0) {
  const Var m("m");
  const RDom k(0, length);
  Func out("filtered");
  out(m, _) = sum(signal(m * decimate + delay - k, _) * taps(k, _));
  return out;
}

/// out(m) = sum over n of taps(m * down + delay - n * up) * signal(n), where there are `length` taps
inline Func resample(const Func& signal, const Func& taps, const Expr& length, const Expr& up,
                     const Expr& down, const Expr& delay) {
  const Var m("m");
  const RDom k(0, length);
  const Expr upsampled = m * down + delay - k;
  Func out("resampled");
  out(m, _) = sum(select(upsampled % up == 0, signal(upsampled / up, _) * taps(k), 0));
  return out;
}

/// out(t) = b0 x(t) + b1 x(t - 1) + b2 x(t - 2) - a1 out(t - 1) - a2 out(t - 2), for t from 0 to length - 1,
/// where the section is (b0, b1, b2, 1, a1, a2). Both x and out are 0 before that.
inline Func second_order_section(const Func& x, const Func& section, const Expr& length) {
  const Var t("t");
  const RDom r(0, length);
  Func out("section");
  out(t, _) = section(0) * x(t, _) + section(1) * x(t - 1, _) + section(2) * x(t - 2, _);
  out(r, _) -= section(4) * out(r - 1, _) + section(5) * out(r - 2, _);
  return out;
}

}  // namespace halokit::definitions
