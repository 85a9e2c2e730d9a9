#pragma once

#include "schedules/volume/knobs.h"

namespace halokit::schedules {

struct RankKnobs : BrickKnobs {
  bool median = flag("median", "0: the highest key. 1: the median");
};

struct SmallRankKnobs : RankKnobs {
  int side = knob("side", 3, 3, 7, "Of the window in a plane");
  int planes = knob("planes", 1, 1, 3, "Of the window");
  int max_channels = knob("max_channels", 4, 1, 4, "The most that are interleaved in a row");

  struct Facts {
    bool median;
    std::int64_t columns;  ///< Of a window that is a whole box, as are the next two.
    std::int64_t rows;
    std::int64_t planes;
    std::int64_t channels;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const {
    return facts.median == median && facts.columns == side && facts.rows == side && facts.planes == planes &&
           facts.channels <= max_channels;
  }
};

struct SelectionKnobs : RankKnobs {
  int together = knob("together", 1, 1, 16);  ///< Keys that a median counts in one step.

  struct Facts {
    bool median;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const { return median == facts.median; }
};

using PeakFlagsKnobs = BlockKnobs;
using PeakSamplesKnobs = BlockKnobs;

}  // namespace halokit::schedules
