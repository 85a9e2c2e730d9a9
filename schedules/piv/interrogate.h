#pragma once

#include "generators/piv/interrogate.h"
#include "schedules/piv/knobs.h"

namespace halokit::schedules {

// On one thread: the caller gives each a few windows at a time, which stay in its cache for the transforms.
inline void schedule_interrogate_cpu(algorithms::InterrogateStages& stages, const WindowKnobs& knobs,
                                     const Halide::Target& target) {
  const int lanes = target.natural_vector_size<float>();
  const Halide::Var lane = stages.partial.args()[0];
  const Halide::Var i = stages.facts.args()[1];
  const Halide::Var part("part");
  stages.facts.unroll(stages.facts.args()[0]);
  stages.totals.compute_at(stages.facts, i);
  stages.partial.compute_at(stages.facts, i).vectorize(lane);
  stages.partial.update()
      .split(lane, part, lane, lanes)
      .reorder(lane, stages.pixels.y, stages.pixels.x, part)
      .vectorize(lane)
      .unroll(part)
      .unroll(stages.pixels.y, knobs.rows, Halide::TailStrategy::GuardWithIf)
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
  Halide::Func lanes = stages.lane_energies.in()
                           .compute_at(stages.energies, w)
                           .store_in(MemoryType::GPUShared)
                           .gpu_threads(lane, frame);
  stages.lane_energies.compute_at(lanes, lane)
      .update()
      .unroll(stages.pixels.y, knobs.rows, Halide::TailStrategy::GuardWithIf);
}

}  // namespace halokit::schedules
