#include "ops/warp/whole_shift.h"

#include "exec/chunks.h"
#include "exec/constants.h"
#include "exec/convert.h"

namespace halokit {

/// A copy for each rectangle of the output that comes from one rectangle of the image, or is filled.
void WholeShift::run(const Call& call, const Job& job) const {
  const Constants fill(call, view(&fill_, {1, 1}));
  const auto in_run = [](ConstBatch batch, const FoldedRun& run) {
    batch = crop_rows(batch, run.source, run.length);
    batch.strides.row *= run.step;
    return transposed(batch);
  };
  const Shape in = job.in.shape, out = job.out.shape;
  FoldedRuns{start_.y, out.rows, in.rows, border_}.for_each([&](const FoldedRun& down) {
    FoldedRuns{start_.x, out.columns, in.columns, border_}.for_each([&](const FoldedRun& across) {
      const Batch part =
          crop_columns(crop_rows(job.out, down.first, down.length), across.first, across.length);
      const ConstBatch filled(ConstView{fill.view().data, DType::float64, part.shape, {}, call.memory()},
                              part.items, 0);
      convert(call, down.is_fill || across.is_fill ? filled : in_run(in_run(job.in, down), across), part);
    });
  });
}

}  // namespace halokit
