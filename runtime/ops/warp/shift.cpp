#include "ops/warp/shift.h"

#include "exec/chunks.h"
#include "exec/constants.h"
#include "exec/convert.h"
#include "exec/executor.h"

namespace halokit {
namespace {

/// A copy for each rectangle of the output that comes from one rectangle of the image, or is filled.
class WholeShift final : public Kernel {
 public:
  explicit WholeShift(Offset offset)
      : Kernel({.max_items = max_extent, .sample_seconds = 0.3 * nanosecond}), offset_(offset) {}

  void run(const Call& call, const Job& job) const override {
    const Constants fill(call, view(&job.fill, {1, 1}));
    const auto in_run = [](ConstBatch batch, const FoldedRun& run) {
      batch = crop_rows(batch, run.source, run.length);
      batch.strides.row *= run.step;
      return transposed(batch);
    };
    const Shape shape = job.out.shape;
    for (const FoldedRun& down : folded_runs(-offset_.y, shape.rows, shape.rows, job.border)) {
      for (const FoldedRun& across : folded_runs(-offset_.x, shape.columns, shape.columns, job.border)) {
        const Batch part =
            crop_columns(crop_rows(job.out, down.first, down.length), across.first, across.length);
        const ConstBatch filled(ConstView{fill.view().data, DType::float64, part.shape, {}, call.memory()},
                                part.items, 0);
        convert(call, down.is_fill || across.is_fill ? filled : in_run(in_run(job.in, down), across), part);
      }
    }
  }

  [[nodiscard]] Work describe(Shape /*out*/) const override { return {"copy", "", 0}; }

 private:
  Offset offset_;
};

}  // namespace

void shift_whole_pixels(const nd::ConstView& images, Offset offset, const nd::View& out, const nd::Axes& axes,
                        Border border, double fill, const Execution& execution) {
  as_operation("shift", [&] {
    if (std::max(std::abs(offset.x), std::abs(offset.y)) > max_extent) fail("an offset must be below 2^30");
    const ItemAxes item = item_axes(images, "image", axes);
    const Batches batches(images, out, item, item.item_shape(images.shape), true);
    if (batches.count() == 0) return;
    check_input(batches.in(), "image");
    Executor(execution, batches.in(), Capture::allowed)
        .run(WholeShift(offset), batches, {.border = border, .fill = fill});
  });
}

}  // namespace halokit
