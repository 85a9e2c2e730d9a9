#pragma once

#include "schedules/common/knobs.h"

namespace halokit::schedules {

/// For stages that reduce each of many small windows.
struct WindowKnobs : KnobSet {
  /// Rows whose loads are in flight together, unrolled or on threads of their own. It divides
  /// `abi::piv_unit`.
  int rows = knob("rows", 1, 1, 16);
};

struct DisplacementKnobs : WindowKnobs {
  int lane_rows =
      knob("lane_rows", 1, 1,
           16);  ///< Rows that are searched side by side. Times `rows`, it divides `abi::piv_unit`.
};

struct DeformKnobs : BlockKnobs {
  bool dense = flag("dense");  ///< The field has a row for each of the frames'.

  struct Facts {
    bool dense;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const { return facts.dense == dense; }
};

struct InterpolateNodesKnobs : BlockKnobs {
  bool along_y = flag("along_y");

  struct Facts {
    bool along_y;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const { return facts.along_y == along_y; }
};

struct DenseFlowKnobs : BlockKnobs {
  int stage = knob("stage", 0, 0, 2);  ///< An `abi::FlowStage`.

  struct Facts {
    int stage;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const { return facts.stage == stage; }
};

struct WindowFftKnobs : KnobSet {
  /// Of a square tile. The radices are as in `algorithms::TileShape`.
  int side = knob("side", 32, 16, 128);
  int radix = knob("radix", 4, 2, 16);
  int last_radix = knob("last_radix", 8, 2, 64);

  struct Facts {
    std::int64_t rows;  ///< Of a correlation plane.
    std::int64_t columns;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const {
    return facts.rows == side && facts.columns == side;
  }
};

using AdjustFramesKnobs = BlockKnobs;
using FrameMomentsKnobs = BlockKnobs;
using LoadFramesKnobs = BlockKnobs;
using ValidateKnobs = BlockKnobs;
using VectorsKnobs = BlockKnobs;
using InterrogateKnobs = WindowKnobs;

}  // namespace halokit::schedules
