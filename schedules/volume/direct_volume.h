#pragma once

#include "generators/volume/direct_volume.h"
#include "schedules/volume/bricks.h"

namespace halokit::schedules {

inline void schedule_direct_volume(const BrickSchedule& schedule, algorithms::VolumeSum& stages,
                                   int most_samples) {
  schedule.in_registers(stages.sum);
  int update = 0;
  for (auto& [taps, weights] : stages.bands) {
    schedule.unroll(stages.sum.update(update++), {taps.x, taps.y, taps.w, taps.z})
        .unroll(taps.x)
        .never_partition_all();
    if (!schedule.on_gpu()) continue;
    // A thread fetches its taps four at a time.
    const Halide::Var row = weights.args()[0];
    weights.compute_at(stages.sum, taps.y).store_in(Halide::MemoryType::Register);
    if (weights.type().bits() == 32) weights.vectorize(row, 4, Halide::TailStrategy::RoundUp);
    weights.unroll(row);
  }
  schedule.unroll(stages.sum.update(update), {stages.sum.rvars(update)[0]}).never_partition_all();
  schedule.stage_input(most_samples);
}

}  // namespace halokit::schedules
