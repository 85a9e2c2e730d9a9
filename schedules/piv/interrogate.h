#pragma once

#include "generators/piv/interrogate.h"
#include "schedules/piv/knobs.h"

namespace halokit::schedules {

// On one thread: the caller gives each a few windows at a time, which stay in its cache for the transforms.
inline void schedule_interrogate_cpu(algorithms::InterrogateStages& stages, const WindowKnobs& knobs,
                                     const Halide::Target& target) {
  const int lanes = target.natural_vector_size<float>();
  const Halide::Var lane = stages.partial.args()[0];
  const Halide::Var i = stages.facts.args()[1], j = stages.facts.args()[2];
  const Halide::Var part("part");
  const Halide::RVar band("band"), row("row");
  stages.facts.unroll(stages.facts.args()[0]);
  stages.totals.compute_at(stages.facts, i);
  // A few rows at a time through all the windows, as a window has more rows than the processor prefetches.
  stages.partial.compute_at(stages.facts, j).vectorize(lane);
  stages.partial.update()
      .split(lane, part, lane, lanes)
      .split(stages.pixels.y, band, row, knobs.rows, Halide::TailStrategy::GuardWithIf)
      .reorder(lane, row, stages.pixels.x, part, i, band)
      .vectorize(lane)
      .unroll(part)
      .never_partition_all();

  const std::vector<Halide::Var> args = stages.tiles.args();
  stages.tiles.split(args[0], args[0], lane, lanes, Halide::TailStrategy::RoundUp)
      .reorder(lane, args[3], args[0])
      .vectorize(lane)
      .unroll(args[3])
      .never_partition_all();

  const Halide::Var frame = stages.energies.args()[0];
  stages.lane_energies.compute_at(stages.energies, stages.energies.args()[1]).vectorize(lane).unroll(frame);
  stages.lane_energies.update()
      .reorder(lane, frame, stages.pixels.x, stages.pixels.y)
      .vectorize(lane)
      .unroll(frame);
}

// A block takes a window. For the facts, its threads share out the lanes and the rows.
inline void schedule_interrogate_cuda(algorithms::InterrogateStages& stages, const WindowKnobs& knobs) {
  using Halide::MemoryType;
  const Halide::Var lane = stages.partial.args()[0];
  const Halide::Var i = stages.facts.args()[1];
  const Halide::Var row("row");
  stages.facts.gpu_blocks(i, stages.facts.args()[2], stages.facts.args()[3])
      .gpu_threads(stages.facts.args()[0]);
  const Halide::RVar round("round"), turn("turn");
  Halide::Func threads =
      stages.partial.update()
          .split(stages.pixels.y, round, turn, knobs.rows, Halide::TailStrategy::GuardWithIf)
          .rfactor(turn, row);
  const auto shared = [&](Halide::Func stage) {
    return stage.in().compute_at(stages.facts, i).store_in(MemoryType::GPUShared);
  };
  threads.compute_at(shared(threads).reorder(lane, row).gpu_threads(lane, row), lane)
      .update()
      .never_partition_all();
  stages.partial.compute_at(shared(stages.partial).gpu_threads(lane), lane).update().unroll(turn);
  stages.totals.compute_at(stages.facts, stages.facts.args()[0]).update().unroll(stages.lanes.x);

  const std::vector<Halide::Var> args = stages.tiles.args();
  stages.tiles.tile(args[0], args[1], lane, row, abi::piv_unit, abi::piv_unit, Halide::TailStrategy::RoundUp)
      .reorder(args[3], args[0], args[1], lane, row, args[2])
      .unroll(args[3])
      .gpu_threads(lane, row)
      .gpu_blocks(args[2])
      .never_partition_all();

  const Halide::Var frame = stages.energies.args()[0], w = stages.energies.args()[1];
  stages.energies.gpu_threads(frame).gpu_blocks(w);
  const auto of_window = [&](Halide::Func stage) {
    return stage.in().compute_at(stages.energies, w).store_in(MemoryType::GPUShared);
  };
  Halide::Func rows = stages.lane_energies.update()
                          .split(stages.pixels.y, round, turn, knobs.rows, Halide::TailStrategy::GuardWithIf)
                          .rfactor(turn, row);
  rows.compute_at(of_window(rows).reorder(frame, lane, row).unroll(frame).gpu_threads(lane, row), lane)
      .unroll(frame)
      .update()
      .reorder(frame, stages.pixels.x, round)
      .unroll(frame)
      .never_partition_all();
  stages.lane_energies.compute_at(of_window(stages.lane_energies).gpu_threads(lane, frame), lane)
      .update()
      .unroll(turn);
}

}  // namespace halokit::schedules
