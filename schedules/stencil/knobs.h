#pragma once

#include "schedules/common/knobs.h"

namespace halokit::schedules {

struct ResidualKnobs : KnobSet {
  /// Columns of a CPU task or a CUDA block.
  int tile_width = knob("tile_width", 128, 16, 1024);
  /// Rows taken at a time. A tile's height is a multiple of it.
  int rows = knob("rows", 1, 1, 16);

  struct Facts {
    std::int64_t columns;
  };
};

struct StencilKnobs : KnobSet {
  int taps = knob("taps", 9, 4, 9,
                  "9: any weights. 5: the four neighbours alike, and no corners. 4: nor the centre");
  int depth = knob("depth", 1, 1, 32, "Steps in one pass over memory");
  int group =
      knob("group", 0, 0, 8,
           "CUDA: columns that a lane keeps in registers, for float32 only. 0 keeps them in shared memory");
  int tile_width =
      knob("tile_width", 64, 32, 8192,
           "The most outputs across a CPU task; the threads across a CUDA block that uses shared memory");
  int tile_height = knob("tile_height", 32, 1, 1024,
                         "The most outputs down a CPU task; those down a CUDA block, a multiple of rows");
  int rows = knob("rows", 8, 1, 64,
                  "CUDA: rows that a thread computes at a time. With a group, fewer than tile_height slide "
                  "down the tile");
  int strip = knob("strip", 1, 1, 8, "CPU: rows that are computed together; at most the depth");
  bool holds = flag("holds", "1: some cells may be fixed");

  struct Facts {
    std::int64_t samples;  ///< Of a plane.
    int taps;
    std::int64_t steps;  ///< The most that one pass may take.
    bool has_fixed_cells = false;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const {
    return taps >= facts.taps && depth <= facts.steps && holds == facts.has_fixed_cells;
  }
};

struct VolumeStencilKnobs : KnobSet {
  int taps =
      knob("taps", 27, 7, 27, "27: any weights. 7: the centre, and the two neighbours along each axis alike");
  int depth = knob("depth", 1, 1, 8, "Steps in one pass over memory");
  bool masked = flag("masked", "1: each step clears the fixed cells and a constant border");
  int tile_width =
      knob("tile_width", 64, 32, 4096, "The most outputs across a CPU task; the threads across a CUDA block");
  int tile_height = knob("tile_height", 32, 4, 256,
                         "The most outputs down a CPU task; those down a CUDA block, a multiple of rows");
  int rows = knob("rows", 4, 1, 16, "Rows that are computed together");
  int shared_kib = shared_kib_knob();
  int registers = registers_knob();

  struct Facts {
    int taps;
    std::int64_t steps;  ///< The most that one pass may take.
    bool has_fixed_cells;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const {
    return taps >= facts.taps && depth <= facts.steps && (masked || !facts.has_fixed_cells);
  }
};

using GainKnobs = BlockKnobs;

}  // namespace halokit::schedules
