#pragma once

#include <array>
#include <vector>

#include "core/axes.h"
#include "core/views.h"

namespace halokit {

/// The items of an operation's arrays, gathered into as few batches as their strides allow. Dense arrays of
/// any rank make a single batch.
class Batches {
 public:
  /// One image. `second` and `third` are for an operation with more inputs.
  Batches(const ConstView& in, const View& out, const ConstView& second = {}, const ConstView& third = {})
      : first_{out, in, second, third} {}

  /// The inputs are valid and have one shape. Throws unless `out` has theirs, with items of `out_item`. With
  /// `may_interleave`, a batch axis that lies inside the rows becomes their channels.
  Batches(const nd::ConstView& in, const nd::View& out, const ItemAxes& axes, Shape out_item,
          bool may_interleave, const nd::ConstView* second = nullptr, const nd::ConstView* third = nullptr);

  /// It is 0 if there are no items. The first batch then still has the items' shape.
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t items() const { return count_ * first_[0].items; }

  [[nodiscard]] Batch out(std::int64_t index = 0) const { return writable(operand(0, index)); }
  /// `input` is from 0 to 2.
  [[nodiscard]] ConstBatch in(std::int64_t index = 0, int input = 0) const {
    return operand(1 + input, index);
  }

  /// Whether writing an item of the output could change another item of that input.
  [[nodiscard]] bool is_entangled(int input) const { return entangled_.at(input); }
  /// Whether writing the output could change any input at all.
  [[nodiscard]] bool overwrites_input() const;

 private:
  static constexpr int operands = 4;
  struct SharedAxis {
    std::int64_t extent;
    std::array<std::int64_t, operands> strides;
  };

  [[nodiscard]] ConstBatch operand(int which, std::int64_t index) const;

  std::array<ConstBatch, operands> first_;
  std::vector<SharedAxis> outer_;
  std::int64_t count_ = 1;
  std::array<bool, operands - 1> entangled_{};
};

}  // namespace halokit
