#pragma once

#include <numeric>

#include "generators/pipeline/abi.h"
#include "schedules/pipeline/chain_cpu.h"
#include "schedules/pipeline/chain_cuda.h"

namespace halokit::schedules {

/// Tiles of that size, in units of `abi::tile_width_unit` and `abi::tile_height_unit`. With CUDA, a tile and
/// its halo have at most `knobs.threads` columns and rows. A CPU may take smaller ones, as `width` and
/// `height` say.
inline algorithms::ChainTiling chain_tiling(int most_width, int most_height, const PipelineKnobs& knobs,
                                            const Halide::Target& target,
                                            const Halide::Expr& width = abi::max_tile_side,
                                            const Halide::Expr& height = abi::max_tile_side) {
  if (target.has_gpu_feature())
    return {most_width, most_height, most_width, knobs.strip_height(most_width, most_height), true};
  const auto side = [](const Halide::Expr& asked, int unit, int most) {
    return clamp(asked / unit, 1, most / unit) * unit;
  };
  return {side(width, abi::tile_width_unit, most_width), side(height, abi::tile_height_unit, most_height),
          most_width, std::gcd(knobs.rows, abi::tile_height_unit), false};
}

/// The schedule that fuses any chain.
inline void schedule_chain(algorithms::Chain& chain, const PipelineKnobs& knobs,
                           const Halide::Target& target) {
  if (target.has_gpu_feature()) {
    schedule_chain_cuda(chain, knobs);
  } else {
    schedule_chain_cpu(chain, knobs, target);
  }
}

}  // namespace halokit::schedules
