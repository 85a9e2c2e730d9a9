#pragma once

#include <numeric>

#include "generators/pipeline/abi.h"
#include "schedules/pipeline/chain_cpu.h"
#include "schedules/pipeline/chain_cuda.h"

namespace halokit::schedules {

/// Tiles of that size. With CUDA it is constant, and with its halos it has at most `knobs.threads` columns
/// and rows. On a CPU its sides are multiples of `abi::tile_width_unit` and `abi::tile_height_unit`.
inline algorithms::ChainTiling chain_tiling(const Halide::Expr& width, const Halide::Expr& height,
                                            const PipelineKnobs& knobs, const Halide::Target& target) {
  if (!target.has_gpu_feature()) return {width, height, std::gcd(knobs.rows, abi::tile_height_unit), false};
  const auto constant = [](const Halide::Expr& side) {
    return static_cast<int>(Halide::Internal::as_const_int(side).value_or(1));
  };
  return {width, height, knobs.strip_height(constant(width), constant(height)), true};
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
