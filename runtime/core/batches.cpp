#include <algorithm>
#include <cstdlib>

#include "core/batches.h"

namespace halokit {

Batches::Batches(const nd::ConstView& in, const nd::View& out, const ItemAxes& axes, Shape out_item,
                 bool may_interleave, const nd::ConstView* second, const nd::ConstView* third) {
  check_output_array(out, axes.with_item_shape(in.shape, out_item));
  if (out.shape.size() > in.shape.size()) {
    nd::ConstView with_row = in;
    with_row.shape.insert(with_row.shape.begin() + axes.columns, 1);
    with_row.strides.insert(with_row.strides.begin() + axes.columns, 0);
    *this = Batches(with_row, out, {axes.columns, axes.columns + 1}, out_item, may_interleave);
    return;
  }
  const nd::ConstView written = out;
  const std::array<const nd::ConstView*, operands> arrays{&written, &in, second != nullptr ? second : &in,
                                                          third != nullptr ? third : &in};
  for (int i = 0; i < operands; ++i) first_.at(i) = axes.item(*arrays.at(i));
  count_ = axes.count(in.shape);
  if (count_ <= 1) return;

  for (const int input : {0, 1, 2}) {
    const nd::ConstView& array = *arrays.at(1 + input);
    const bool in_place = array.data == out.data && array.dtype == out.dtype && array.shape == out.shape &&
                          array.strides == out.strides;
    entangled_.at(input) = !in_place && arrays_overlap(array, written);
  }

  for (int axis = 0; axis < std::ssize(in.shape); ++axis) {
    if (!axes.has(axis) && in.shape[axis] > 1)
      outer_.push_back(
          {in.shape[axis],
           {out.strides[axis], in.strides[axis], arrays[2]->strides[axis], arrays[3]->strides[axis]}});
  }
  std::ranges::sort(outer_, {}, [](const SharedAxis& axis) { return std::abs(axis.strides[0]); });
  // Whether `stride_of(i)` steps over the whole of `inner`, in every operand i.
  const auto continues = [](const SharedAxis& inner, const auto& stride_of) {
    for (int i = 0; i < operands; ++i) {
      if (stride_of(i) != inner.extent * inner.strides.at(i)) return false;
    }
    return true;
  };
  for (auto axis = outer_.begin(); axis + 1 != outer_.end();) {
    if (continues(*axis, [&](int i) { return axis[1].strides.at(i); })) {
      axis->extent *= axis[1].extent;
      outer_.erase(axis + 1);
    } else {
      ++axis;
    }
  }

  const SharedAxis& inner = outer_.front();
  const std::int64_t columns = std::max(first_[0].shape.columns, first_[1].shape.columns);
  if (may_interleave && first_[0].shape.channels == 1 &&
      inner.extent <= max_extent / std::max<std::int64_t>(columns, 1) &&
      continues(inner, [&](int i) { return first_.at(i).strides.column; })) {
    for (int i = 0; i < operands; ++i) {
      first_.at(i).shape.channels = inner.extent;
      first_.at(i).strides.channel = inner.strides.at(i);
    }
    count_ /= inner.extent;
    outer_.erase(outer_.begin());
  }
  if (outer_.empty()) return;

  const auto longest = std::ranges::max_element(outer_, {}, &SharedAxis::extent);
  for (int i = 0; i < operands; ++i) first_.at(i) = {first_.at(i), longest->extent, longest->strides.at(i)};
  count_ /= longest->extent;
  outer_.erase(longest);
}

bool Batches::overwrites_input() const {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int input) {
    return is_entangled(input) || (in(0, input).data != nullptr && overlap(in(0, input), out()));
  });
}

ConstBatch Batches::operand(int which, std::int64_t index) const {
  ConstBatch batch = first_.at(which);
  for (const SharedAxis& axis : outer_) {
    batch = shifted(batch, index % axis.extent * axis.strides.at(which));
    index /= axis.extent;
  }
  return batch;
}

}  // namespace halokit
