#include "ops/filter/packed_taps.h"

#include <cstring>
#include <limits>
#include <optional>

#include "core/dtypes.h"
#include "generators/filter/abi.h"

namespace halokit {

Parts::Parts(std::int64_t total_length, std::int64_t limit)
    : total(total_length), count(ceil_div(total, limit)) {}

// Kernels load the padding of a run, but never use it.
PackedTaps::PackedTaps(const Call& call, const ConstView& taps, DType dtype, int max_along, int band)
    : along_(taps.shape.columns, max_along),
      across_(taps.shape.rows),
      on_host_(call.on_host(), {along_.count * across_, abi::taps_pitch(max_along, band)}, dtype) {
  const Shape shape = on_host_.view().shape;
  void* const memory = on_host_.data();

  std::memset(memory, 0, dense_bytes(shape, dtype));
  const auto pack = [&]<class Given, class Tap>(const Given* given, Tap* packed) {
    for (std::int64_t row = 0; row < shape.rows; ++row) {
      const std::int64_t part = row / across_;
      const Given* const from =
          given + row % across_ * taps.strides.row + along_.first(part) * taps.strides.column;
      for (std::int64_t i = 0, end = along_.length(part); i < end; ++i)
        packed[row * shape.columns + i] = static_cast<Tap>(from[i * taps.strides.column]);
    }
  };
  visit_dtype(dtype, [&]<class Tap>(Tap) {
    if (taps.dtype == DType::float64)
      return pack(static_cast<const double*>(taps.data), static_cast<Tap*>(memory));
    pack(static_cast<const float*>(taps.data), static_cast<Tap*>(memory));
  });
  packed_.emplace(call, on_host_.view());
}

Buffer PackedTaps::run(std::int64_t first) const {
  return {shifted(view(), first).data, view().dtype, view().memory, {{view().shape.columns - first, 1}}};
}

Buffer PackedTaps::block(std::int64_t part, std::int64_t first_across, std::int64_t across) const {
  const ConstView rows = crop_rows(view(), part * across_ + first_across, across);
  return {rows.data, rows.dtype, rows.memory, {{rows.shape.columns, 1}, {across, rows.shape.columns}}};
}

}  // namespace halokit
