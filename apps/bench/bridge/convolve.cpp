#include "bench/bridge/bridge.h"

using namespace halokit;

extern "C" const char* bridge_convolve(const ConstView* image, const ConstView* kernel, const View* out,
                                       int direct) {
  const ConvolveOptions options{.method = direct != 0 ? ConvolveMethod::direct : ConvolveMethod::automatic};
  return bench::guarded([&] { convolve(*image, *kernel, *out, options, bench::bridge_execution); });
}
