#include "bench/bridge/bridge.h"

using namespace halokit;

extern "C" const char* bridge_match(const ConstView* image, const ConstView* pattern, const View* map) {
  const Execution where{image->memory == Memory::cuda ? Device::cuda : Device::cpu};
  return bench::guarded([&] { match(*image, *pattern, *map, {}, where); });
}

namespace {
std::optional<Tracker> tracker;
}

/// `center` and `search` are x and y.
extern "C" const char* bridge_start_tracking(const ConstView* templates, int count, const Point* center,
                                             const Offset* search, bool on_gpu) {
  return bench::guarded([&] {
    tracker.emplace(std::span(templates, count), *center, *search, TrackerOptions{},
                    Execution{on_gpu ? Device::cuda : Device::cpu});
  });
}

extern "C" const char* bridge_track(const ConstView* frame, double* score) {
  return bench::guarded([&] { *score = tracker.value().update(*frame).score; });
}
