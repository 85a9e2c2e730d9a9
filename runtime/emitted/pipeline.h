#pragma once

#include "emitted/kernel.h"
#include "ops/pipeline/text/arithmetic.h"
#include "ops/pipeline/tiles.h"

namespace halokit::emitted {

/// An image of a pass that takes that many of its channels apart.
inline Buffer pass_buffer(Run& run, const View& image, std::int64_t channels) {
  return {run,
          image,
          image.dtype,
          {{channels, 1},
           {image.shape.columns * image.shape.channels / channels, channels},
           {image.shape.rows, image.strides.row},
           {1, 1}}};
}

/// The tile of a pass over `size` samples, from the largest that it takes and the halo of its first stage.
Shape tile_for(Run& run, Memory memory, Shape most, int halo_rows, Shape size);

/// Fails unless the steps of a loop are whole and from 0 to `most`.
void check_count(Run& run, double steps, double most);

/// Folds what a pass gave for each tile into `total`.
void reduce(Run& run, const View& tiles, abi::Op op, double& total);

}  // namespace halokit::emitted
