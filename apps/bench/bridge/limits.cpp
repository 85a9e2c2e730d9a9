#include "bench/bridge/bridge.h"
#include "bench/measure.h"

using namespace halokit;

extern "C" const char* bridge_limits(int on_gpu, bench::Limits* limits) {
  return bench::guarded([&] { *limits = bench::measure_limits({on_gpu != 0 ? Device::cuda : Device::cpu}); });
}
