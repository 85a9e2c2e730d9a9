#include "bench/bridge/bridge.h"
#include "bench/measure.h"

using namespace halokit;

/// Chooses the device, and measures it.
extern "C" const char* bridge_start(int on_gpu, bench::Limits* limits) {
  bench::bridge_execution = {on_gpu != 0 ? Device::cuda : Device::cpu};
  return bench::guarded([&] { *limits = bench::measure_limits(bench::bridge_execution); });
}
