#pragma once

#include "schedules/common/knobs.h"

namespace halokit::schedules {

/// A worker is a tile of a CPU's vector registers, or a CUDA warp. A brick is a CPU task or a CUDA block. A
/// CPU takes fewer workers where that cuts the output more evenly.
struct BrickKnobs : KnobSet {
  int columns = knob("columns", 1, 1, 8, "Vectors, or runs of 32 outputs, side by side in a worker");
  int rows = knob("rows", 1, 1, 32, "Rows of a worker");
  int across = knob("across", 1, 1, 256, "Workers along the rows of a brick");
  int down = knob("down", 1, 1, 256, "Workers down a brick");
  int deep = knob("deep", 1, 1, 32, "Planes of a brick. With CUDA, one of the last three is 1");
};

struct DirectVolumeKnobs : BrickKnobs {
  int band =
      knob("band", 3, 1, 16, "Rows of taps that are unrolled. Each sample is loaded once for all of them");
  int max_reach = knob("max_reach", 2, 0, 256, "The most samples that one pass reaches past a brick's rows");
  int max_rows = knob("max_rows", 3, 1, 64, "The most rows of taps in one pass");
  int max_planes = knob("max_planes", 3, 1, 64, "The most planes of taps in one pass");
  int shared_kib = shared_kib_knob();

  struct Facts {
    std::int64_t reach;  ///< Samples from the first tap of a row to its last.
    std::int64_t rows;
    std::int64_t planes;
  };
};

struct DepthProductKnobs : KnobSet {
  int run = knob("run", 4, 1, 16);         ///< Planes of the output that are summed in registers.
  int band = knob("band", 2, 1, 8);        ///< Planes of taps that are unrolled.
  int blocks = knob("blocks", 8, 1, 128);  ///< Of a spectrum, in a CPU task or a CUDA block.
  int runs = knob("runs", 1, 1, 8);  ///< CUDA: runs of a block, which share what they load in its cache.
};

using PadKnobs = BrickKnobs;

}  // namespace halokit::schedules
