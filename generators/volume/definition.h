#pragma once

#include "generators/common/definition.h"

namespace halokit::definitions {

/// out(x, y, z) = sum over (i, j, k) of taps(i, j, k) * volume(x + i, y + j, z + k). `size` has the bounds of
/// the taps, which are about (0, 0, 0).
inline Func correlate_volume(const Func& volume, const Func& taps, const Halide::Region& size) {
  const Var x("x"), y("y"), z("z");
  const RDom r(size);
  Func out("correlated");
  out(x, y, z, _) = sum(taps(r.x, r.y, r.z) * volume(x + r.x, y + r.y, z + r.z, _));
  return out;
}

}  // namespace halokit::definitions
