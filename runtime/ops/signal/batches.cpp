#include "ops/signal/batches.h"

namespace halokit {

SignalBatches::SignalBatches(const Batches& batches) : batches_(batches) {
  const Batch out = batches.out();
  merges_ =
      out.items > 1 && out.shape.rows == 1 &&
      std::max({out.items, std::abs(out.item_stride), std::abs(batches.in().item_stride)}) <= max_extent;
}

ConstBatch SignalBatches::merged(ConstBatch batch) const {
  if (!merges_) return batch;
  batch.shape.rows = std::exchange(batch.items, 1);
  batch.strides.row = batch.item_stride;
  return batch;
}

Traffic SignalBatches::traffic() const {
  Traffic traffic = Traffic::of(batches_);
  traffic.bytes = bytes_of(in()) + bytes_of(out());
  traffic.calls = static_cast<double>(merged(batches_.out()).items * batches_.count());
  return traffic;
}

void SignalBatches::for_each(const Executor& executor,
                             const std::function<void(const ConstView&, const View&)>& filter) const {
  executor.check_beside_input(batches_.out(), "output");
  const std::int64_t items = merged(batches_.out()).items;
  executor.timed([&] {
    const Snapshot inputs(executor.call(), batches_);
    for (std::int64_t index = 0; index < batches_.count() * items; ++index) {
      filter(crop_items(merged(inputs[index / items]), index % items, 1),
             writable(crop_items(merged(batches_.out(index / items)), index % items, 1)));
    }
  });
}

}  // namespace halokit
