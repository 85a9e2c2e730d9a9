#pragma once

#include "generators/common/generator.h"
#include "generators/piv/measured.h"

namespace halokit::generators {

/// The base of generators whose first inputs are an `algorithms::Measured`.
template <class Derived>
class MeasuredGenerator : public KernelGenerator<Derived> {
 public:
  Halide::GeneratorInput<Halide::Buffer<float, 2>> facts{"facts"};
  Halide::GeneratorInput<Halide::Buffer<float, 2>> energies{"energies"};
  Halide::GeneratorInput<Halide::Buffer<float, 2>> peaks{"peaks"};
  Halide::GeneratorInput<int[2]> count{"count"};
  Halide::GeneratorInput<int[2]> window{"window"};
  Halide::GeneratorInput<int[2]> step{"step"};
  Halide::GeneratorInput<Halide::Buffer<float, 3>> predictor{"predictor"};
  Halide::GeneratorInput<float[2]> first_node{"first_node"};
  Halide::GeneratorInput<float[2]> nodes_per_pixel{"nodes_per_pixel"};

 protected:
  algorithms::Measured measured() {
    start_at_origin(facts, energies, peaks, predictor);
    const auto axis = [&](int index) {
      return algorithms::NodeAxis{predictor.dim(index).extent(), first_node[index], nodes_per_pixel[index]};
    };
    return {facts,
            energies,
            peaks,
            max(count[0], 1),
            max(count[1], 1),
            {max(window[0], 1), max(window[1], 1)},
            {max(step[0], 0), max(step[1], 0)},
            predictor,
            {axis(0), axis(1)}};
  }
};

}  // namespace halokit::generators
