#include "exec/staging.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "exec/readback.h"

namespace halokit {

namespace {

bool has_layout(const Call& call, const ConstBatch& batch, Layout layout) {
  const bool adjacent_columns = sample_stride(channel_of(batch, 0)) == 1;
  switch (layout) {
    case Layout::any: return true;
    case Layout::flat_rows: return has_flat_rows(batch);
    case Layout::adjacent: return has_adjacent_samples(batch);
    case Layout::adjacent_rows: return has_layout(call, transposed(batch), Layout::adjacent);
    case Layout::adjacent_channels: return batch.shape.channels == 1 || batch.strides.channel == 1;
    case Layout::planar_rows: return adjacent_columns;
    case Layout::planes: break;
  }
  const std::int64_t channels = batch.shape.channels;
  return adjacent_columns && is_indexable(crop_items(channel_of(batch, 0), 0, 1), call.overrides->max_span) &&
         (batch.items == 1 || channels == 1 || batch.item_stride == channels * batch.strides.channel);
}

}  // namespace

bool fits(const Call& call, const ConstBatch& batch, const Needs& needs) {
  return !needs.own_copy && batch.memory == call.memory() &&
         batch.dtype == needs.dtype.value_or(batch.dtype) && has_layout(call, batch, needs.layout);
}

Batch laid_out(const void* data, Memory memory, const ConstBatch& like, const Needs& needs) {
  const auto [rows, columns, channels] = like.shape;
  View first = dense_view(const_cast<void*>(data), like.shape, needs.dtype.value_or(like.dtype), memory);
  if (needs.layout == Layout::adjacent_rows || (needs.layout == Layout::any && is_column_major(like)))
    first.strides = {channels, rows * channels, 1};
  if (needs.layout == Layout::planar_rows) first.strides = {columns * channels, 1, columns};
  if (needs.layout == Layout::planes) first.strides = {columns, 1, rows * columns};
  return {first, like.items, like.shape.samples()};
}

Staged::Staged(const Call& call, const ConstBatch& given, const Needs& needs) : view_(writable(given)) {
  if (fits(call, given, needs)) return;
  stand_in_.emplace(call, Shape{given.items, given.shape.samples()}, needs.dtype.value_or(given.dtype));
  view_ = laid_out(stand_in_->data(), call.memory(), given, needs);
}

StagedInput::StagedInput(const Call& call, const ConstBatch& given, const Needs& needs)
    : Staged(call, given, needs) {
  if (is_copy()) convert(call, given, view());
}

void StagedOutput::deliver(const Call& call) const {
  if (is_copy()) convert(call, view(), given_);
}

std::vector<double> fetch_samples(const ConstView& view, const Execution& execution) {
  std::vector<double> samples(view.shape.samples());
  const Executor executor({Device::automatic, execution.threads, execution.stream, nullptr, execution.cancel},
                          view);
  const Call& call = executor.call();
  const View all = halokit::view(samples.data(), view.shape);
  if (view.memory == Memory::host || bytes_of(all) > Readback::usual_bytes) {
    convert(call, view, all);
    return samples;
  }
  const Readback readback(call, [&](void* pinned) {
    convert(call, view, dense_view(pinned, all.shape, all.dtype, Memory::cuda));
  });
  std::copy_n(static_cast<const double*>(readback.wait()), samples.size(), samples.begin());
  return samples;
}

}  // namespace halokit
