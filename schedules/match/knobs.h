#pragma once

#include "schedules/common/knobs.h"

namespace halokit::schedules {

/// The template is cut into tiles. Each column of a tile keeps a partial sum of its own, in a lane of a
/// vector or of a warp, so a handful of positions is enough to keep every lane busy.
struct Corr2Knobs : KnobSet {
  int tile_width = knob("tile_width", 8, 2, 64, "Columns of a tile of the template, side by side");
  int tile_height =
      knob("tile_height", 3, 1, 16,
           "Rows of such a tile, unrolled. Each sample of the image is loaded once for all of them");
  int accumulators = knob("accumulators", 10, 1, 32,
                          "Positions, one under the other, that are summed together in registers");
  int warps =
      knob("warps", 1, 1, 16, "CUDA: tiles, one under the other, that a block sums at once. 1 on the CPU");
  bool integers =
      flag("integers",
           "CPU: 1 is the exact form for bytes. A lane then holds two rows, and tile_height counts pairs");

  struct Facts {
    std::int64_t spare_rows_percent;  ///< Added when the rows of positions are rounded up to `accumulators`.
    bool bytes;  ///< The templates and the image are, and that is up to `abi::integer_reach` wide.
  };
  [[nodiscard]] bool can_take(const Facts& facts) const { return !integers || facts.bytes; }
};

struct ScoreKnobs : KnobSet {
  /// Positions side by side in a vector or a CUDA block. It divides `abi::match_unit`.
  int lanes = knob("lanes", 8, 2, 16);
  /// CUDA: rows of a block. It divides `abi::match_unit`, and the rows of a strip.
  int rows = knob("rows", 1, 1, 16);
  /// CUDA: so many times `lanes` are side by side in a block.
  int groups = knob("groups", 1, 1, 8);
  int depth = knob("depth", 1, 1, 8);  ///< CUDA: the positions that a thread takes at a time.

  struct Facts {
    std::int64_t columns;
  };
};

struct WindowSumsKnobs : KnobSet {
  /// Runs that share the sum of their common samples: 4, 8 or 16.
  int strip = knob("strip", 16, 4, 16);
  /// Common samples that are loaded together: 1 on the CPU, and for CUDA a multiple of `strip`, unless
  /// `fused`.
  int round = knob("round", 1, 1, 256);
  /// Runs side by side in a CPU task or a CUDA block. For CUDA it divides `abi::match_unit`, unless `fused`.
  int tile_width = knob("tile_width", 16, 8, 4096);
  /// CUDA: a block sums down so many columns, into shared memory, and then across them.
  int fused = knob("fused", 0, 0, 512);
  bool single = flag("single");  ///< A window is one sample.

  [[nodiscard]] bool uses_columns() const { return fused == 0 && !single; }

  struct Facts {
    std::int64_t positions;
    std::int64_t width, height;  ///< Of a window.
  };
  [[nodiscard]] bool can_take(const Facts& facts) const {
    if (single) return facts.width * facts.height == 1;
    return fused == 0 || tile_width + std::max<std::int64_t>(facts.width, strip) <= fused;
  }
};

using CentreKnobs = BlockKnobs;
using OverlapScoreKnobs = BlockKnobs;

struct ColumnPeaksKnobs : KnobSet {
  int tile_width = knob("tile_width", 128, 32, 4096);  ///< The columns of a CPU task or a CUDA block.
};

struct MomentsKnobs : KnobSet {
  /// Sums side by side: in vectors, or one for each thread of a block. It divides `abi::moment_segment`.
  int lanes = knob("lanes", 8, 2, 256);
  bool skips = flag("skips");  ///< Pairs with a NaN are left out.

  struct Facts {
    bool skips;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const { return skips == facts.skips; }
};

}  // namespace halokit::schedules
