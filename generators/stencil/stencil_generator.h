#pragma once

#include "generators/common/generator.h"
#include "generators/stencil/stencil.h"

namespace halokit::generators {

/// The base of generators that apply a 3x3 stencil to each of several planes.
template <class Derived>
class StencilGenerator : public KernelGenerator<Derived> {
 public:
  Halide::GeneratorInput<Halide::Buffer<void, 3>> image{"image"};
  Halide::GeneratorInput<Halide::Buffer<void, 3>> source{"source"};
  Halide::GeneratorInput<double> source_scale{"source_scale"};
  Halide::GeneratorInput<int> border{"border"};
  Halide::GeneratorInput<double[9]> weights{"weights"};
  Halide::GeneratorInput<int> tile_rows{"tile_rows"};  ///< Of a tile, unless the schedule fixes them.

 protected:
  void set_types() {
    image.set_type(this->type);
    source.set_type(this->type);
  }

  template <class Buffer>
  void size_like_image(Buffer& buffer) {
    for (int axis = 0; axis < 3; ++axis) buffer.dim(axis).set_bounds(0, image.dim(axis).extent());
  }

  algorithms::Stencil stencil(int taps, bool holds = false) {
    start_at_origin(image);
    size_like_image(source);
    algorithms::Stencil result{
        image, source, image.width(), image.height(), border, Halide::cast(this->type, source_scale),
        {},    taps,   holds};
    for (std::size_t i = 0; i < result.weights.size(); ++i)
      result.weights.at(i) = Halide::cast(this->type, weights[i]);
    return result;
  }
};

}  // namespace halokit::generators
