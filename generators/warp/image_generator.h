#pragma once

#include "generators/common/generator.h"

namespace halokit::generators {

/// The base of generators that take an image to another of the same type, both as (x, y, channel), or with
/// four dimensions as (x, y, channel, item).
template <class Derived, int Dimensions = 3>
class ImageGenerator : public KernelGenerator<Derived> {
 public:
  Halide::GeneratorInput<Halide::Buffer<void, Dimensions>> image{"image"};

  void configure() {
    image.set_type(this->type);
    out_ = this->template add_output<Halide::Buffer<void, Dimensions>>("out", this->type);
  }

 protected:
  /// The image may have any strides. So may the output, unless `unit_stride` is asked of its rows.
  /// Their length is a multiple of `unit`.
  void set_output(const Halide::Func& result, bool unit_stride, int unit = 1) {
    auto& out = *out_;
    out = result;
    start_at_origin(image, out);
    for (int axis = 2; axis < Dimensions; ++axis) out.dim(axis).set_extent(image.dim(axis).extent());
    if (unit > 1) require_multiple(out, 0, unit);
    allow_any_stride(image);
    if (!unit_stride) allow_any_stride(out);
  }

 private:
  Halide::GeneratorOutput<Halide::Buffer<void, Dimensions>>* out_ =
      nullptr;  // Added late, to follow every input.
};

}  // namespace halokit::generators
