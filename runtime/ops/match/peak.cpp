#include "ops/match/peak.h"

#include <cmath>

namespace halokit {

Point summit_of(const Neighbourhood& scores) {
  const auto& [up_left, up, up_right, left, peak, right, down_left, down, down_right] = scores;
  // No score exceeds 1, so a copy of the template is where it is, however uneven its surroundings.
  if (peak > 1 - 2e-6) return {};

  const Point slope{(right - left) / 2, (down - up) / 2};
  const Point bend{2 * peak - left - right, 2 * peak - up - down};
  const double twist = (up_right + down_left - up_left - down_right) / 4;
  const double determinant = bend.x * bend.y - twist * twist;
  const Point summit{(slope.x * bend.y - slope.y * twist) / determinant,
                     (slope.y * bend.x - slope.x * twist) / determinant};
  // NaN fails each of these comparisons.
  if (determinant > 0 && std::abs(summit.x) <= 1 && std::abs(summit.y) <= 1) return summit;
  return {bend.x > 0 ? slope.x / bend.x : 0, bend.y > 0 ? slope.y / bend.y : 0};
}

}  // namespace halokit
