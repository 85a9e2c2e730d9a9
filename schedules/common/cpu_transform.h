#pragma once

#include "generators/common/tile_transform.h"
#include "schedules/common/cpu_transpose.h"

namespace halokit::schedules {

/// A vector holds neighbouring columns while those are transformed. The rows are transposed `strip_rows` at a
/// time, and stay in the nearest cache until they are transposed back.
inline void schedule_transform(algorithms::TransposedCopy& rows, algorithms::TransposedCopy& restored,
                               std::vector<algorithms::TilePass>& passes, int columns, int strip_rows,
                               int lanes) {
  const std::vector<Halide::Var> vars = rows.copy.args();
  const Halide::Var &x = vars[0], &y = vars[1], &part = vars[2];
  const Halide::Var strip("strip");
  restored.copy.split(y, strip, y, strip_rows);
  schedule_transpose(restored, x, y, lanes);
  restored.copy.reorder(y, strip);
  rows.copy.compute_at(restored.copy, strip).bound(x, 0, columns).reorder_storage(y, part, x);
  schedule_transpose(rows, y, x, lanes);
  for (algorithms::TilePass& pass : passes)
    pass.tile.update(pass.update).reorder(pass.beside, pass.group).vectorize(pass.beside, lanes);
}

}  // namespace halokit::schedules
