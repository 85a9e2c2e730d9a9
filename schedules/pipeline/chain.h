#pragma once

#include "generators/pipeline/abi.h"
#include "schedules/pipeline/chain_cpu.h"
#include "schedules/pipeline/chain_cuda.h"

namespace halokit::schedules {

/// Tiles of the size that the knobs give, none of which may be 0 here. With CUDA, a tile and its halo have at
/// most `threads` columns and rows. A CPU may take smaller ones, as `width` and `height` say.
inline algorithms::ChainTiling chain_tiling(const PipelineKnobs& knobs, const Halide::Target& target,
                                            const Halide::Expr& width = abi::max_tile_side,
                                            const Halide::Expr& height = abi::max_tile_side) {
  if (target.has_gpu_feature())
    return {knobs.tile_width, knobs.tile_height,
            strip_height(knobs.threads, knobs.tile_width, knobs.tile_height),
            [threads = knobs.threads](int along, int across) { return run_length(threads, along, across); }};
  const auto side = [](const Halide::Expr& asked, int most, int unit) {
    return clamp(asked / unit, 1, round_up(most, unit) / unit) * unit;
  };
  return {side(width, knobs.tile_width, abi::tile_width_unit),
          side(height, knobs.tile_height, abi::cpu_strip), abi::cpu_strip};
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
