#pragma once

#include "algorithms/pass.h"

namespace halokit::algorithms {

struct DirectStages : PassStages {
  BandedSum products;
};

/// output(u, y) = sum over (i, j) of tap(i, j) * extended(left + u + i * channels, top + y + j).
inline DirectStages correlate_directly(const Pass& pass, const Taps& taps, Banding banding) {
  DirectStages stages{{pass, taps.values.type()}, {}};
  stages.products = banded_sum("sum", stages.image, taps, banding);
  stages.finish(pass, stages.products.sum);
  return stages;
}

}  // namespace halokit::algorithms
