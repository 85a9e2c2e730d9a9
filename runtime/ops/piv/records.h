#pragma once

#include "core/views.h"
#include "exec/launch.h"
#include "exec/scratch.h"
#include "generators/piv/abi.h"

namespace halokit {

/// Hands out the parts of one block of floats. Without a block it only adds up their sizes.
class Arena {
 public:
  explicit Arena(Memory memory, void* block = nullptr)
      : memory_(memory), block_(static_cast<float*>(block)) {}

  /// A kernel may read a float before it and a float after it.
  View take(Shape shape) {
    constexpr std::int64_t line = 32;
    float* const data = block_ != nullptr ? block_ + used_ + line : nullptr;
    used_ += round_up(shape.samples() + 1, line) + line;
    return dense_view(data, shape, DType::float32, memory_);
  }

  [[nodiscard]] std::int64_t floats() const { return used_; }

 private:
  Memory memory_;
  float* block_;
  std::int64_t used_ = 0;
};

/// A `Work` that takes its memory from an arena in its constructor, with one scratch array as that arena.
template <class Work>
class InArena {
 public:
  template <class... Arguments>
  explicit InArena(const Call& call, const Arguments&... arguments)
      : block_(call, {1, floats_for(call, arguments...)}, DType::float32),
        arena_(call.memory(), block_.data()),
        work_(arena_, arguments...) {}

  const Work& operator*() const { return work_; }
  [[nodiscard]] const void* address() const { return block_.data(); }

 private:
  template <class... Arguments>
  static std::int64_t floats_for(const Call& call, const Arguments&... arguments) {
    Arena counter(call.memory());
    const Work unplaced(counter, arguments...);
    return counter.floats();
  }

  Scratch block_;
  Arena arena_;
  Work work_;
};

/// Some fields for each pixel or window of some pairs, as planes whose rows are padded for vectors.
class Records {
 public:
  Records() = default;
  /// Kernels may read `overhang` columns more.
  Records(Arena& arena, Shape size, std::int64_t fields, std::int64_t pairs, std::int64_t overhang = 0)
      : fields_(fields) {
    std::int64_t pitch = round_up(size.columns + overhang, abi::piv_unit);
    if (pitch % 256 == 0) pitch += abi::piv_unit;  // Or the rows of a window would share a few cache sets.
    planes_ = {crop_columns(crop_rows(arena.take({fields * pairs * size.rows, pitch}), 0, size.rows), 0,
                            size.columns),
               fields * pairs, size.rows * pitch};
  }

  /// Each field of each pair, without the padding.
  [[nodiscard]] const Batch& planes() const { return planes_; }
  /// That field of each pair.
  [[nodiscard]] Batch field(std::int64_t index) const {
    return {shifted(View(planes_), index * planes_.item_stride), pairs(), fields_ * planes_.item_stride};
  }
  [[nodiscard]] std::int64_t pairs() const { return planes_.items / fields_; }

  /// The planes, as wide as a multiple of `abi::piv_unit`.
  [[nodiscard]] Batch padded() const {
    return crop_columns(planes_, 0, round_up(planes_.shape.columns, abi::piv_unit));
  }
  /// The same as (x, y, field, pair).
  [[nodiscard]] Buffer buffer() const {
    return {planes_.data,
            DType::float32,
            planes_.memory,
            {{padded().shape.columns, 1},
             {planes_.shape.rows, planes_.strides.row},
             {fields_, planes_.item_stride},
             {pairs(), fields_ * planes_.item_stride}}};
  }

 private:
  Batch planes_;
  std::int64_t fields_ = 1;
};

}  // namespace halokit
