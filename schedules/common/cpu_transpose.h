#pragma once

#include "generators/common/transposed_copy.h"

namespace halokit::schedules {

/// Transposes a square in registers at `level`, where the copy's consumer takes one whole.
inline void transpose_in_registers(algorithms::TransposedCopy& transposed, const Halide::LoopLevel& level,
                                   int lanes) {
  const Halide::Var line("line");
  for (std::size_t index = 0; index < transposed.steps.size(); ++index) {
    Halide::Func& step = transposed.steps[index];
    const int ways = transposed.ways[index];
    const Halide::Var i = step.args()[0], j = step.args()[1];
    step.compute_at(level)
        .store_in(Halide::MemoryType::Register)
        .bound(i, 0, lanes * ways)
        .bound(j, 0, lanes / ways)
        .split(i, i, line, ways)
        .unroll(line)
        .vectorize(i)
        .unroll(j);
  }
}

/// The same for a copy that is stored. Its samples are adjacent along `along`.
inline void schedule_transpose(algorithms::TransposedCopy& transposed, const Halide::Var& along,
                               const Halide::Var& across, int lanes) {
  const Halide::Var lane("lane"), line("line");
  const Halide::Var part = transposed.copy.args()[2];
  transposed.copy.tile(along, across, lane, line, lanes, lanes, Halide::TailStrategy::RoundUp)
      .reorder(lane, line, part, along, across)
      .vectorize(lane)
      .unroll(line);
  transpose_in_registers(transposed, {transposed.copy, part}, lanes);
}

}  // namespace halokit::schedules
