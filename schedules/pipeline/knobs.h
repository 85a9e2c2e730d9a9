#pragma once

#include "schedules/common/knobs.h"

namespace halokit::schedules {

struct PipelineKnobs : KnobSet {
  int tile_width = knob("tile_width", 0, 0, 4096,
                        "Output samples across a CPU task or a CUDA block. 0, here and below, leaves the "
                        "choice to a cost model");
  int tile_height = knob("tile_height", 0, 0, 256, "Rows of a CPU task or a CUDA block");
  int steps = knob("steps", 0, 0, 32, "The steps of a repeat in one pass");
  int max_halo =
      knob("max_halo", 0, 0, 64, "The chain is cut where its halo would grow past this many pixels");
  int vectors =
      knob("vectors", 2, 1, 4, "CPU: vectors that are read or written side by side, up to 32 samples");
  int cache_kib = knob("cache_kib", 320, 16, 4096, "CPU: what the stages of a tile may take together");
  int threads = knob("threads", 0, 0, 256, "CUDA: of a block");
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
