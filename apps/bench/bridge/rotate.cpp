#include "bench/bridge/bridge.h"

using namespace halokit;

extern "C" const char* bridge_rotate(const ConstView* image, double degrees, const View* out,
                                     Interpolation interpolation) {
  const Execution where{image->memory == Memory::cuda ? Device::cuda : Device::cpu};
  return bench::guarded([&] { rotate(*image, degrees, *out, {interpolation}, where); });
}
