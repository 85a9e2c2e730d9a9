#pragma once

#include "generators/rank/selection.h"
#include "schedules/rank/knobs.h"
#include "schedules/volume/bricks.h"

namespace halokit::schedules {

inline void schedule_small_rank(const BrickSchedule& schedule, Halide::Func& ranked, int most_samples) {
  schedule.in_registers(ranked);
  schedule.unroll(ranked.update(), {}, /*has_rows=*/false);
  schedule.stage_input(most_samples);
}

inline void schedule_selection(const BrickSchedule& schedule, const algorithms::Selection& selection) {
  for (auto [values, loops] : selection.stages) {
    schedule.in_registers(values);
    schedule.unroll(values.update(), {loops.begin(), loops.end()});
  }
}

}  // namespace halokit::schedules
