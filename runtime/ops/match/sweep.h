#pragma once

#include "ops/match/poses.h"

namespace halokit {

/// Matches a template at each of the angles with every window of a small image. Returns up to `count`
/// distinct places where it scores best, each with its best angle.
std::vector<Pose> sweep_angles(const Call& call, const PoseFitter& level, const std::vector<double>& angles,
                               int count);

}  // namespace halokit
