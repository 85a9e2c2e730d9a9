#include "bench/bridge/bridge.h"

using namespace halokit;

extern "C" const char* bridge_fir(const ConstView* signals, const ConstView* taps, const View* out) {
  return bench::guarded([&] { fir(*signals, *taps, *out, {}, bench::bridge_execution); });
}
