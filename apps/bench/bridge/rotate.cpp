#include "bench/bridge/bridge.h"

using namespace halokit;

extern "C" const char* bridge_rotate(const ConstView* image, double degrees, const View* out,
                                     Interpolation interpolation) {
  return bench::guarded([&] { rotate(*image, degrees, *out, {interpolation}, bench::bridge_execution); });
}
