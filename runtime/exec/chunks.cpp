#include <algorithm>

#include "exec/chunks.h"
#include "exec/convert.h"

namespace halokit {
namespace {

/// Equal shares of up to 128, so that few cache lines are split between two.
std::int64_t even_rows(std::int64_t rows) {
  return round_up(ceil_div(rows, ceil_div(rows, 128)), rows > 128 ? 8 : 1);
}

}  // namespace

std::int64_t most_items(const Call& call, const Kernel::Traits& traits, const Job& job) {
  std::int64_t most = std::min(traits.max_items, job.out.items);
  for (const ConstBatch& batch : {job.in, ConstBatch(job.out)}) {
    if (most <= 1 || is_indexable(batch, call.overrides->max_span)) continue;
    const std::int64_t room = call.overrides->max_span - span_of(crop_items(batch, 0, 1));
    most = std::min(most, room / std::max(std::abs(batch.item_stride), batch.shape.samples()));
  }
  return std::max<std::int64_t>(most, 1);
}

Chunks::Chunks(const Call& call, const Kernel::Traits& traits, const Job& job, std::int64_t bytes,
               bool copies_input)
    : job_(job),
      window_(traits.window),
      sample_bytes_(size_of(traits.out.dtype.value_or(job.out.dtype))),
      shape_(job.out.shape) {
  const Shape whole = job.out.shape;
  std::int64_t pixels = call.chunk_bytes(bytes) / sample_bytes_ / whole.channels;
  if (window_) {
    const bool forced = call.overrides->chunk_bytes > 0;
    const auto in_units = [&](std::int64_t wanted, std::int64_t unit, std::int64_t most) {
      if (forced) unit = 1;
      return std::clamp<std::int64_t>(std::max<std::int64_t>(wanted / unit, 1) * unit, 1,
                                      std::max<std::int64_t>(most, 1));
    };
    pixels /= ceil_div(window_->column_step, window_->column_period);
    // Interleaved rows stay together, as far as they share their cache lines.
    const bool interleaved = is_column_major(job.in) || is_column_major(job.out);
    const std::int64_t together = !interleaved ? 1 : call.on_gpu() ? whole.rows : even_rows(whole.rows);
    if (job.border == Border::constant && traits.unit.columns < whole.columns) {
      const std::int64_t columns = in_units(pixels / together, traits.unit.columns, whole.columns);
      shape_.columns = std::min(round_up(columns, window_->column_period), whole.columns);
    }
    const std::int64_t for_halo = copies_input && !forced ? 4 * (window_->size.rows - 1) : 0;
    const std::int64_t indexable =
        call.overrides->max_span / (shape_.columns * whole.channels) - window_->size.rows;
    shape_.rows = in_units(std::max({pixels / shape_.columns, for_halo, forced ? 1 : together}),
                           traits.unit.rows, std::min({whole.rows, traits.max_rows, indexable}));
  }
  if (shape_ == whole) {
    const std::int64_t largest =
        std::max(whole.rows * whole.columns, job.in.shape.rows * job.in.shape.columns);
    items_ = std::clamp<std::int64_t>(pixels / largest, 1, most_items(call, traits, job));
  }
  groups_ = ceil_div(job.out.items, items_);
  down_ = ceil_div(whole.rows, shape_.rows);
  across_ = ceil_div(whole.columns, shape_.columns);
}

std::int64_t Chunks::source_bytes() const {
  Shape source = job_.in.shape;
  if (window_) {
    source.rows = std::min(source.rows, (shape_.rows - 1) * window_->row_step + window_->size.rows);
    if (job_.border == Border::constant)
      source.columns =
          std::min(source.columns, window_->column_of(shape_.columns - 1) + window_->size.columns);
  }
  return items_ * dense_bytes(source, job_.in.dtype);
}

Job Chunks::operator[](std::int64_t index) const {
  const std::int64_t x = index % across_ * shape_.columns;
  const std::int64_t y = index / across_ % down_ * shape_.rows;
  const std::int64_t item = index / across_ / down_ * items_;
  const Shape whole = job_.out.shape;
  Job chunk = job_;
  chunk.in = crop_items(job_.in, item, items_);
  chunk.out = crop_rows(crop_items(job_.out, item, items_), y, std::min(shape_.rows, whole.rows - y));
  chunk.out = crop_columns(chunk.out, x, std::min(shape_.columns, whole.columns - x));
  chunk.first_item += item;
  if (window_) {
    chunk.left += window_->column_of(x);
    chunk.top += y * window_->row_step;
    chunk.first_row += y;
  }
  return chunk;
}

ChunkSource::ChunkSource(const Job& chunk, const std::optional<Window>& window)
    : chunk_(chunk), part_(chunk.in) {
  if (!window) return;
  const Shape in = chunk.in.shape;
  const std::int64_t bottom = chunk.top + (chunk.out.shape.rows - 1) * window->row_step + window->size.rows;
  if (chunk.border == Border::constant) {
    const std::int64_t right =
        chunk.left + window->column_of(chunk.out.shape.columns - 1) + window->size.columns;
    top_ = std::max<std::int64_t>(chunk.top, 0);
    left_ = std::max<std::int64_t>(chunk.left, 0);
    part_ = crop_rows(crop_columns(part_, left_, std::min(right, in.columns) - left_), top_,
                      std::min(bottom, in.rows) - top_);
  } else if (bottom - chunk.top < in.rows) {
    top_ = chunk.top;
    part_ = crop_rows(part_, std::max<std::int64_t>(top_, 0), bottom - top_);
  }
}

bool ChunkSource::is_in_place() const { return top_ >= 0 && top_ + part_.shape.rows <= chunk_.in.shape.rows; }

void ChunkSource::gather(const Call& call, const Batch& copy) const {
  if (is_in_place()) return convert(call, part_, copy);
  FoldedRuns{top_, part_.shape.rows, chunk_.in.shape.rows, chunk_.border}.for_each([&](const FoldedRun& run) {
    ConstBatch rows = crop_rows(chunk_.in, run.source, run.length);
    rows.strides.row *= run.step;
    convert(call, rows, crop_rows(copy, run.first, run.length));
  });
}

Job ChunkSource::job(const ConstBatch& in) const {
  Job job = chunk_;
  job.in = in;
  job.left -= left_;
  job.top -= top_;
  return job;
}

ChunkInput::ChunkInput(const Call& call, const Job& chunk, const std::optional<Window>& window, Needs needs) {
  const ChunkSource source(chunk, window);
  needs.own_copy |=
      !source.is_in_place() || (window && !is_indexable(source.part(), call.overrides->max_span));
  if (part_.emplace(call, source.part(), needs).is_copy()) source.gather(call, part_->view());
  job_ = source.job(part_->view());
}

std::int64_t fold_index(std::int64_t index, std::int64_t size, Border border) {
  if (border == Border::nearest || border == Border::constant)
    return std::clamp<std::int64_t>(index, 0, size - 1);
  const std::int64_t period = border == Border::wrap
                                  ? size
                                  : std::max<std::int64_t>(2 * size - (border == Border::mirror ? 2 : 0), 1);
  const std::int64_t phase = (index % period + period) % period;
  return phase < size ? phase : period - phase - (border == Border::reflect ? 1 : 0);
}

FoldedRun FoldedRuns::starting_at(std::int64_t start) const {
  const auto source = [&](std::int64_t index) { return fold_index(first + index, size, border); };
  const auto is_fill = [&](std::int64_t index) {
    return border == Border::constant && source(index) != first + index;
  };
  const std::int64_t step = std::clamp<std::int64_t>(source(start + 1) - source(start), -1, 1);
  std::int64_t end = start + 1;
  while (end < count && source(end) == source(end - 1) + step && is_fill(end) == is_fill(start)) ++end;
  return {start, end - start, source(start), step, is_fill(start)};
}

}  // namespace halokit
