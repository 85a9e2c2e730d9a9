#include "halokit/copy.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "halokit/nd.h"

namespace halokit {

namespace {

void copy_batches(const Batches& batches, const Execution& execution) {
  const ConstView from = batches.in();
  const View to = batches.out();
  check_view(from, "input");
  check_output(to, from.shape);
  const ConstView resident = from.memory == Memory::cuda ? from : ConstView(to);
  if (resident.memory == Memory::host && execution.device == Device::cuda) {
    fail("the device is cuda, but both views are on the host");
  }
  const Executor executor(execution, resident,
                          from.memory == to.memory ? Capture::allowed : Capture::refused);
  const Call& call = executor.call();
  if (from.memory == to.memory) executor.check_beside_input(to, "output");

  executor.timed([&] {
    const Snapshot inputs(call, batches);
    for (std::int64_t index = 0; index < batches.count(); ++index) {
      const Needs apart{.own_copy = overlap(inputs[index], batches.out(index))};
      convert(call, StagedInput(call.beside(from.memory), inputs[index], apart).view(), batches.out(index));
    }
  });
  if (from.memory != to.memory) call.wait();
}

}  // namespace

void copy(ConstView from, View to, const Execution& execution) {
  as_operation("copy", [&] { copy_batches({from, to}, execution); });
}

void nd::copy(const ConstView& from, const View& to, const Execution& execution) {
  as_operation("copy", [&] {
    const ItemAxes axes = item_axes(from, "input", from.shape.size() > 1 ? Axes{-2, -1} : Axes{});
    const Shape item = axes.item_shape(from.shape);
    const Batches batches(from, to, axes, item, true);
    if (batches.count() > 0 && item.samples() > 0) copy_batches(batches, execution);
  });
}

}  // namespace halokit
