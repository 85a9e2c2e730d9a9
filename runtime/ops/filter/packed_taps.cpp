#include "ops/filter/packed_taps.h"

#include <cstring>
#include <limits>
#include <optional>

#include "core/dtypes.h"
#include "core/views.h"

namespace halokit {

Parts::Parts(std::int64_t total_length, std::int64_t limit)
    : total(total_length), count(ceil_div(total, limit)) {}

bool Suits::operator()(const VariantInfo& variant) const {
  constexpr int any = std::numeric_limits<int>::max();
  return taps.rows <= variant.setting("if_rows_at_most", any) &&
         taps.rows >= variant.setting("if_rows_at_least", 0) &&
         taps.columns >= variant.setting("if_columns_at_least", 0) &&
         (taps.columns - 1) * channels <= variant.setting("if_reach_at_most", any) &&
         (channels == 1 || variant.setting("along_u", 0) == 0);
}

// The pitch is the one that the generators declare. Kernels load the padding but never use it.
PackedTaps::PackedTaps(const Call& call, const ConstView& taps, std::int64_t max_along, std::int64_t band)
    : along_(taps.shape.columns, max_along),
      across_(taps.shape.rows),
      packed_(call, {along_.count * across_, round_up(max_along + band + 3, 4)}, taps.dtype) {
  const Shape shape = packed_.view().shape;
  std::optional<Scratch> on_host;
  if (call.on_gpu()) on_host.emplace(call.on_host(), shape, taps.dtype);
  void* const memory = on_host ? on_host->data() : packed_.data();

  std::memset(memory, 0, dense_bytes(shape, taps.dtype));
  visit_dtype(taps.dtype, [&](auto zero) {
    using Tap = decltype(zero);
    for (std::int64_t row = 0; row < shape.rows; ++row) {
      const std::int64_t part = row / across_;
      const Tap* from = static_cast<const Tap*>(taps.data) + row % across_ * taps.strides.row +
                        along_.first(part) * taps.strides.column;
      Tap* const to = static_cast<Tap*>(memory) + row * shape.columns;
      for (std::int64_t i = 0, end = along_.length(part); i < end; ++i) to[i] = from[i * taps.strides.column];
    }
  });
  if (on_host) cuda::copy_bytes(call.queue, packed_.data(), memory, dense_bytes(shape, taps.dtype));
}

Buffer PackedTaps::block(std::int64_t part, std::int64_t first_across, std::int64_t across) const {
  const View rows = crop_rows(packed_.view(), part * across_ + first_across, across);
  return {rows.data, rows.dtype, rows.memory, {{rows.shape.columns, 1}, {across, rows.shape.columns}}};
}

}  // namespace halokit
