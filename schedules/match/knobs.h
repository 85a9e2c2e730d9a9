#pragma once

#include "schedules/common/knobs.h"

namespace halokit::schedules {

/// The template is cut into tiles. Each column of a tile keeps a partial sum of its own, in a lane of a
/// vector or of a warp, so a handful of positions is enough to keep every lane busy.
struct Corr2Knobs : KnobSet {
  /// Columns of a tile, side by side.
  int tile_width = knob("tile_width", 8, 2, 64);
  /// Rows of a tile, unrolled. Each sample of the image is loaded once for all of them.
  int tile_height = knob("tile_height", 3, 1, 16);
  /// Positions, one under the other, that are summed together in registers.
  int accumulators = knob("accumulators", 10, 1, 32);
  /// CUDA: tiles, one under the other, that a block sums at once. 1 on the CPU.
  int warps = knob("warps", 1, 1, 16);
  /// CPU: the exact form that takes only bytes, in images up to `abi::integer_reach` wide. A lane then holds
  /// two rows, and `tile_height` counts pairs.
  bool integers = flag("integers");

  struct Facts {
    std::int64_t spare_rows_percent;  ///< Added when the rows of positions are rounded up to `accumulators`.
    bool bytes;                       ///< The image and the templates suit `integers`.
  };
  [[nodiscard]] bool can_take(const Facts& facts) const { return !integers || facts.bytes; }
};

struct ScoreKnobs : KnobSet {
  /// Positions side by side in a vector or a CUDA block. It divides `abi::match_unit`.
  int lanes = knob("lanes", 8, 2, 16);
  /// CUDA: rows of a block. It divides `abi::match_unit`, and the rows of a strip.
  int rows = knob("rows", 1, 1, 16);
};

struct WindowSumsKnobs : KnobSet {
  /// Runs that share the sum of their common samples: 4, 8 or 16.
  int strip = knob("strip", 16, 4, 16);
  /// Common samples that are loaded together: 1 on the CPU, and a multiple of `strip` for CUDA.
  int round = knob("round", 1, 1, 256);
  /// Runs side by side in a CPU task or a CUDA block. For CUDA it divides `abi::match_unit`.
  int tile_width = knob("tile_width", 16, 8, 4096);
};

using CentreKnobs = BlockKnobs;

struct MomentsKnobs : KnobSet {
  /// Sums side by side: in vectors, or one for each thread of a block. It divides `abi::moment_segment`.
  int lanes = knob("lanes", 8, 2, 256);
};

}  // namespace halokit::schedules
