#pragma once

#include "halokit/convolve.h"
#include "ops/filter/methods.h"

namespace halokit {

/// What decides the method.
struct FilterProblem {
  FilterJob job;
  Shape taps;
  DType dtype;
  ConvolveMethod method;
  bool rank_one;
  bool repeated;  ///< For a plan, whose set-up is paid once.
};

struct Choice {
  ConvolveMethod method;
  double seconds;
  FftTiling tiling{};
};

/// The forced method, or the cheapest that the call's device offers.
Choice choose_method(const Call& call, const FilterProblem& problem);

/// Whether host data would be done sooner on a GPU. Does not touch the driver.
bool gpu_pays(const FilterProblem& problem, int threads);

}  // namespace halokit
