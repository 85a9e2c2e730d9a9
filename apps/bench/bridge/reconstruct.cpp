#include "bench/bridge/bridge.h"

using namespace halokit;

extern "C" const char* bridge_reconstruct(const ConstView* edge_image, const View* out, int steps,
                                          int spectral) {
  const ReconstructOptions options{
      .iterations = steps, .method = spectral != 0 ? ReconstructMethod::spectral : ReconstructMethod::step};
  return bench::guarded([&] { reconstruct(*edge_image, *out, options, bench::bridge_execution); });
}
