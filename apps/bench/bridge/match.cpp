#include "bench/bridge/bridge.h"

using namespace halokit;

extern "C" const char* bridge_match(const ConstView* image, const ConstView* pattern, const View* map) {
  return bench::guarded([&] { match(*image, *pattern, *map, {}, bench::bridge_execution); });
}

namespace {
std::optional<Tracker> tracker;
}

/// `center` and `search` are x and y.
extern "C" const char* bridge_start_tracking(const ConstView* templates, int count, const Point* center,
                                             const Offset* search) {
  return bench::guarded([&] {
    tracker.emplace(std::span(templates, count), *center, *search, TrackerOptions{}, bench::bridge_execution);
  });
}

extern "C" const char* bridge_track(const ConstView* frame, double* score) {
  return bench::guarded([&] { *score = tracker.value().update(*frame).score; });
}
