#include <algorithm>
#include <cmath>

#include "core/taken_places.h"
#include "core/views.h"
#include "exec/convert.h"
#include "exec/executor.h"

#include "halokit/convolve.h"
#include "halokit/match.h"

#include "ops/match/peak.h"

namespace halokit {
namespace {

struct Candidate {
  float score;
  std::int32_t x;
  std::int32_t y;

  /// Of equal scores, the first in row order is the greatest.
  bool operator<(const Candidate& other) const {
    return std::tie(score, other.y, other.x) < std::tie(other.score, y, x);
  }
};

/// A square of a float32 map on the host.
template <std::int64_t Side>
std::array<double, Side * Side> scores_around(const ConstView& map, std::int64_t x, std::int64_t y) {
  std::array<double, Side * Side> scores;
  auto* score = scores.begin();
  for (std::int64_t j = y - Side / 2; j <= y + Side / 2; ++j) {
    for (std::int64_t i = x - Side / 2; i <= x + Side / 2; ++i) {
      const bool inside = j >= 0 && j < map.shape.rows && i >= 0 && i < map.shape.columns;
      *score++ =
          inside ? static_cast<const float*>(map.data)[j * map.strides.row + i * map.strides.column] : NAN;
    }
  }
  return scores;
}

/// With `only_best`, those that an earlier one beats are left out.
std::vector<Candidate> local_maxima(const Call& call, const ConstView& map, bool only_best) {
  std::vector<Candidate> found;
  float to_beat = -HUGE_VALF;
  for (std::int32_t y = 0; y < map.shape.rows; ++y) {
    check_cancelled(call.cancel);
    const float* const row = static_cast<const float*>(map.data) + y * map.strides.row;
    for (std::int32_t x = 0; x < map.shape.columns; ++x) {
      const float score = row[x * map.strides.column];
      if (!(score > to_beat) || score == 0) continue;
      const auto around = scores_around<3>(map, x, y);
      if (std::any_of(around.begin(), around.end(),
                      [&](double other) { return other > score && other != 0; }))
        continue;
      found.push_back({score, x, y});
      if (only_best) to_beat = score;
    }
  }
  return found;
}

std::vector<Hit> distinct_hits(const Call& call, const ConstView& map, Shape pattern, std::size_t count) {
  std::vector<Candidate> heap = local_maxima(call, map, count == 1);
  std::make_heap(heap.begin(), heap.end());
  TakenPlaces taken({pattern.columns / 2, pattern.rows / 2, 0});
  std::vector<Hit> hits;
  for (; !heap.empty() && hits.size() < count; heap.pop_back()) {
    check_cancelled(call.cancel);
    std::pop_heap(heap.begin(), heap.end());
    const Candidate next = heap.back();
    if (!taken.take({next.x, next.y, 0})) continue;
    const Point summit = summit_of(scores_around<abi::peak_side>(map, next.x, next.y), pattern);
    hits.push_back({next.x + summit.x, next.y + summit.y, next.score});
  }
  return hits;
}

}  // namespace

std::vector<Hit> find_hits(ConstView map, Shape pattern, int count, const Execution& execution) {
  return as_operation("find_hits", [&] {
    check_plane(map, "map");
    check_shape(pattern, "template");
    if (count < 1) fail("the count must be at least 1, not {}", count);
    const Executor executor(
        {Device::automatic, execution.threads, execution.stream, nullptr, execution.cancel}, map);
    const Staged fetched(executor.call().on_host(), map, {DType::float32});
    if (fetched.is_copy()) convert(executor.call(), map, fetched.view());
    return distinct_hits(executor.call(), fetched.view(), pattern, count);
  });
}

}  // namespace halokit
