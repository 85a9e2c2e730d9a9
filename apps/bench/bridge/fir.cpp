#include "bench/bridge/bridge.h"

using namespace halokit;

extern "C" const char* bridge_fir(const ConstView* signals, const ConstView* taps, const View* out) {
  const Execution where{signals->memory == Memory::cuda ? Device::cuda : Device::cpu};
  return bench::guarded([&] { fir(*signals, *taps, *out, {}, where); });
}
