#include "exec/shuffles.h"

#include "exec/convert.h"
#include "exec/launch.h"
#include "exec/staging.h"
#include "interleave_variants.h"
#include "reorient_variants.h"

namespace halokit {
namespace {

/// Of a task. A change of type is a step of its own, on samples that stay in the cache.
constexpr std::int64_t piece_samples = 32 << 10;

/// Runs `shuffle(task, from, to)` on pieces of about `piece` that have the type of `to`.
template <class Shuffle>
void shuffle_pieces(const Call& call, const ConstBatch& from, const Batch& to, Shape piece,
                    const Shuffle& shuffle) {
  const Shape whole = from.shape;
  // Rounded down, so that no piece is too small for a vector.
  const std::int64_t down = std::max<std::int64_t>(whole.rows / piece.rows, 1);
  const std::int64_t across = std::max<std::int64_t>(whole.columns / piece.columns, 1);
  const Call task = call.serial();
  call.parallel_for(from.items * down * across, call.threads, [&](std::int64_t index) {
    const auto piece_of = [&](const auto& batch) {
      const std::int64_t y = index / across % down, x = index % across;
      const std::int64_t top = y * piece.rows, left = x * piece.columns;
      const auto rows = crop_rows(crop_items(batch, index / across / down, 1), top,
                                  y + 1 < down ? piece.rows : whole.rows - top);
      return crop_columns(rows, left, x + 1 < across ? piece.columns : whole.columns - left);
    };
    const ConstBatch in = piece_of(from);
    const StagedInput typed(task, in,
                            {to.dtype, has_adjacent_samples(in) ? Layout::adjacent : Layout::planar_rows});
    shuffle(task, typed.view(), piece_of(to));
  });
}

/// For a few channels, which one has side by side and the other apart, with adjacent columns.
bool change_interleaving(const Call& call, const ConstBatch& from, const Batch& to) {
  const auto goes = [&](const ConstBatch& packed, const ConstBatch& apart) {
    return has_adjacent_samples(packed) && apart.strides.column == 1;
  };
  const auto [rows, columns, channels] = from.shape;
  if (channels == 1 || columns == 1 || !(goes(from, to) || goes(to, from)) ||
      channels > call.choose(variants::interleave, to.dtype).knobs.max_channels)
    return false;
  const std::int64_t width = std::min(columns, piece_samples / channels);
  shuffle_pieces(call, from, to, {ceil_div(piece_samples, width * channels), width}, change_layout);
  return true;
}

/// For one channel, where `to` has adjacent samples.
bool transpose_or_reverse(const Call& call, const ConstBatch& from, const Batch& to) {
  const bool transposes = from.strides.column != -1;
  // A copy of a sample does not depend on its sign.
  const DType word = to.dtype == DType::int16 ? DType::uint16 : to.dtype;
  const std::int64_t side = transposes ? std::min(to.shape.rows, to.shape.columns) : to.shape.columns;
  const auto* const variant = call.find(variants::reorient, word, {1, transposes, side});
  if (variant == nullptr || (transposes && from.strides.row != 1)) return false;
  const auto buffer = [&](const ConstView& view) {
    return Buffer(view.data, word, view.memory,
                  {{view.shape.columns, 1}, dimension(view.shape.rows, view.strides.row), {1, 1}, {1, 1}});
  };
  // Turned so, the source has adjacent samples, which a change of type keeps as they are.
  const auto turned = [&](const ConstBatch& batch) {
    return transposes ? transposed(batch) : right_to_left(batch);
  };
  const Shape whole = turned(from).shape;
  const std::int64_t columns = std::min<std::int64_t>(whole.columns, transposes ? 64 : 4096);
  const std::int64_t rows = std::min(whole.rows, piece_samples / columns);
  shuffle_pieces(call, turned(from), writable(turned(to)), {rows, piece_samples / rows},
                 [&](const Call& task, const ConstView& in, const View& out) {
                   launch(task, *variant, buffer(in), buffer(turned(out)));
                 });
  return true;
}

/// The rows of interleaved signals are the channels of one long row.
ConstBatch rows_as_channels(ConstBatch batch) {
  batch.shape = {1, batch.shape.columns, batch.shape.rows};
  batch.strides = {0, batch.strides.column, batch.strides.row};
  return batch;
}

}  // namespace

bool convert_by_shuffles(const Call& call, const ConstBatch& from, const Batch& to) {
  if (!is_indexable(from, call.overrides->max_span) || !is_indexable(to, call.overrides->max_span))
    return false;
  if (from.shape.channels > 1) return change_interleaving(call, from, to);
  if (from.strides.column == 1 && to.strides.column == 1) return false;
  for (const bool by_columns : {false, true}) {
    const ConstBatch in = by_columns ? transposed(from) : from;
    const Batch out = by_columns ? transposed(to) : to;
    if (change_interleaving(call, rows_as_channels(in), writable(rows_as_channels(out)))) return true;
    if (out.strides.column == 1 && transpose_or_reverse(call, in, out)) return true;
    if (out.strides.column == -1 && in.strides.column == 1 &&
        transpose_or_reverse(call, right_to_left(in), right_to_left(out)))
      return true;
  }
  return false;
}

void change_layout(const Call& call, const ConstView& from, const View& to) {
  launch(call, call.choose(variants::interleave, to.dtype), image_buffer(from), image_buffer(to));
}

}  // namespace halokit
