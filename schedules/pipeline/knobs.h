#pragma once

#include "schedules/common/knobs.h"

namespace halokit::schedules {

/// Where a knob is 0, a cost model chooses it for each pass.
struct PipelineKnobs : KnobSet {
  /// Output samples of a CPU task or a CUDA block.
  int tile_width = knob("tile_width", 0, 0, 4096);
  int tile_height = knob("tile_height", 0, 0, 256);
  /// The steps of a `repeat` in one pass.
  int steps = knob("steps", 0, 0, 32);
  /// The chain is cut where its halo would grow past this many pixels.
  int max_halo = knob("max_halo", 0, 0, 64);
  /// CPU: computed side by side, up to `abi::tile_width_unit` samples.
  int vectors = knob("vectors", 2, 1, 4);
  /// CPU: what the stages of a tile may take together.
  int cache_kib = knob("cache_kib", 320, 16, 4096);
  /// CUDA: of a block.
  int threads = knob("threads", 0, 0, 256);
  int shared_kib = shared_kib_knob();
};

/// CUDA: the samples that a thread computes along one axis of a stage, so that a block covers it at once.
inline int run_length(int threads, int along, int across) {
  const int runs = std::max(threads / across, 1);
  return (along + runs - 1) / runs;
}

/// CUDA: the same down a tile of the output, which runs must divide.
inline int strip_height(int threads, int width, int height) {
  int strip = run_length(threads, height, width);
  while (height % strip != 0) ++strip;
  return strip;
}

}  // namespace halokit::schedules
