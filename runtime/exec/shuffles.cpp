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

/// The same pixels as fewer, wider samples of a type that the kernel has, where their addresses allow it.
std::optional<ConstBatch> in_words(ConstBatch batch) {
  const std::int64_t size = size_of(batch.dtype), bytes = size * batch.shape.channels;
  const DType word = bytes == 2 ? DType::uint16 : bytes == 4 ? DType::float32 : batch.dtype;
  const std::int64_t together = size_of(word) / size;
  if (reinterpret_cast<std::uintptr_t>(batch.data) % size_of(word) != 0) return std::nullopt;
  for (std::int64_t* const stride : {&batch.strides.row, &batch.strides.column, &batch.item_stride}) {
    if (*stride % together != 0) return std::nullopt;
    *stride /= together;
  }
  batch.dtype = word;
  batch.shape.channels /= together;
  batch.strides.channel = 1;
  return batch;
}

/// Where `to` has adjacent samples, and `from` would if it were transposed or read from right to left.
bool transpose_or_reverse(const Call& call, const ConstBatch& from, const Batch& to) {
  const std::int64_t pixel = from.shape.channels;
  const bool transposes = from.strides.column != -pixel;
  if (transposes && from.strides.row == -pixel)
    return transpose_or_reverse(call, upside_down(from), upside_down(to));
  const auto as_stored = [&](const ConstBatch& batch) {
    return transposes ? transposed(batch) : right_to_left(batch);
  };
  const ConstBatch source = as_stored(from);
  const std::optional<ConstBatch> words = in_words(to);
  if (!words || !has_adjacent_samples(source) || (from.dtype == to.dtype && !in_words(source))) return false;
  const std::int64_t side = transposes ? std::min(to.shape.rows, to.shape.columns) : to.shape.columns;
  const auto* const variant =
      call.find(variants::reorient, words->dtype, {words->shape.channels, transposes, side});
  if (variant == nullptr) return false;

  const std::int64_t columns = std::min<std::int64_t>(source.shape.columns, transposes ? 64 : 4096);
  const std::int64_t rows = std::min(source.shape.rows, piece_samples / columns);
  shuffle_pieces(call, source, writable(as_stored(to)), {rows, piece_samples / rows},
                 [&](const Call& task, const ConstBatch& in, const Batch& out) {
                   launch(task, *variant, batch_buffer(*in_words(in)),
                          batch_buffer(*in_words(as_stored(out))));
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
  if (from.shape.channels > 1)
    return change_interleaving(call, from, to) ||
           (has_adjacent_samples(to) && transpose_or_reverse(call, from, to));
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
