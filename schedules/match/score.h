#pragma once

#include "generators/match/score.h"
#include "schedules/match/knobs.h"

namespace halokit::schedules {

inline void schedule_score_cpu(algorithms::ScoreStages& stages, const ScoreKnobs& knobs) {
  const Halide::Var x = stages.scores.args()[0];
  const Halide::Var y = stages.scores.args()[1];
  const Halide::Var t = stages.scores.args()[2];
  const Halide::Var kind = stages.extremes.args()[0];
  const Halide::Var lane("lane"), rows("rows"), task("task");
  stages.scores.split(x, x, lane, knobs.lanes, Halide::TailStrategy::RoundUp)
      .split(y, rows, y, 16, Halide::TailStrategy::GuardWithIf)
      .fuse(rows, t, task)
      .parallel(task)
      .vectorize(lane)
      .never_partition_all();
  stages.total.compute_at(stages.scores, x).vectorize(x).update().vectorize(x);

  stages.summary.fuse(stages.summary.args()[1], t, task).parallel(task).unroll(stages.summary.args()[0]);
  Halide::Func lanes = stages.extremes.update().rfactor(stages.strip.x, lane);
  stages.extremes.compute_at(stages.summary, task);
  lanes.compute_at(stages.summary, task)
      .reorder_storage(lane, kind, stages.summary.args()[1], t)
      .vectorize(lane)
      .unroll(kind);
  lanes.update()
      .reorder(lane, kind, stages.strip.y, stages.strip.z)
      .vectorize(lane)
      .unroll(kind)
      .never_partition_all();
}

// A block finds the extremes of one strip: in each thread, then down the block, and then across it.
inline void schedule_score_cuda(algorithms::ScoreStages& stages, const ScoreKnobs& knobs) {
  using Halide::MemoryType;
  const Halide::Var x = stages.scores.args()[0];
  const Halide::Var y = stages.scores.args()[1];
  const Halide::Var t = stages.scores.args()[2];
  const Halide::Var field = stages.summary.args()[0];
  const Halide::Var strip = stages.summary.args()[1];
  const Halide::Var kind = stages.extremes.args()[0];
  const Halide::Var lane("lane"), row("row"), own("own"), block("block");
  const int width = knobs.lanes * knobs.groups;
  stages.scores.split(x, x, lane, width, Halide::TailStrategy::GuardWithIf)
      .split(y, y, row, std::min(knobs.rows, 256 / width) * knobs.depth, Halide::TailStrategy::GuardWithIf)
      .split(row, row, own, knobs.depth)
      .reorder(own, lane, row, x, y)
      .fuse(y, t, block)
      .gpu_blocks(x, block)
      .gpu_threads(lane, row)
      .never_partition_all();
  stages.total.compute_at(stages.scores, own);

  stages.summary.fuse(strip, t, block)
      .split(field, row, lane, width, Halide::TailStrategy::GuardWithIf)
      .gpu_blocks(block)
      .gpu_threads(lane, row)
      .never_partition_all();
  const Halide::RVar round("round"), turn("turn"), load("load"), column("column");
  Halide::Func threads = stages.extremes.update()
                             .split(stages.strip.z, round, turn, knobs.rows)
                             .split(stages.strip.x, load, column, width)
                             .rfactor({{column, lane}, {turn, row}});
  Halide::Func lanes = stages.extremes.update().rfactor(column, lane);
  const auto share = [&](Halide::Func stage) {
    return stage.in().compute_at(stages.summary, block).store_in(MemoryType::GPUShared);
  };
  threads.compute_at(share(threads).gpu_threads(lane, row).unroll(kind), lane).unroll(kind);
  threads.update().reorder(kind, load, stages.strip.y, round).unroll(kind).unroll(load).never_partition_all();
  lanes.compute_at(share(lanes).reorder(lane, kind).gpu_threads(lane, kind), lane).update().unroll(turn);
  stages.extremes.compute_at(share(stages.extremes).gpu_threads(kind), kind).update().unroll(column);
}

}  // namespace halokit::schedules
