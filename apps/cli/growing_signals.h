#pragma once

#include "core/views.h"
#include "halokit/array.h"
#include "halokit/copy.h"

namespace halokit::app {

/// Signals in memory, whose length need not be known in advance.
class GrowingSignals {
 public:
  GrowingSignals() = default;
  /// There is room for that shape at first.
  GrowingSignals(Shape expected, DType dtype, bool interleaved) : interleaved_(interleaved) {
    array_ = Array(stored(expected), dtype);
  }

  /// Adds so many samples to each, and returns them unset.
  View extend(std::int64_t samples) {
    if (const Shape room = all().shape; length_ + samples > room.columns) {
      GrowingSignals larger({room.rows, std::max(2 * length_, length_ + samples), room.channels},
                            array_.dtype(), interleaved_);
      if (length_ > 0) copy(view(), larger.extend(length_));
      array_ = std::move(larger.array_);
    }
    length_ += samples;
    return crop_columns(all(), length_ - samples, samples);
  }

  /// A row for each channel.
  [[nodiscard]] View view() { return crop_columns(all(), 0, length_); }

 private:
  [[nodiscard]] Shape stored(Shape shape) const {
    return interleaved_ ? Shape{shape.columns, shape.rows, shape.channels} : shape;
  }
  [[nodiscard]] View all() { return interleaved_ ? transposed(array_.view()) : array_.view(); }

  bool interleaved_ = false;
  Array array_;
  std::int64_t length_ = 0;
};

}  // namespace halokit::app
