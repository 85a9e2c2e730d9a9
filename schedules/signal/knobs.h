#pragma once

#include "generators/signal/abi.h"
#include "schedules/common/knobs.h"

namespace halokit::schedules {

struct FirKnobs : KnobSet {
  bool across_channels =
      flag("across_channels",
           "0: vectors or warps run along time. 1, for interleaved signals: across the channels");
  bool aligned = flag("aligned",
                      "CUDA, along time: 1 takes only adjacent samples, no decimation, and output rows of "
                      "whole 16-byte vectors");
  int band =
      knob("band", 4, 1, 128,
           "Taps in an unrolled run, which load each sample once; above 4, rounded up to a multiple of 4");
  int accumulators = knob("accumulators", 8, 1, 64,
                          "CPU: vectors of sums. CUDA: sums of a thread, rounded up to a multiple of 4; an "
                          "odd multiple avoids bank conflicts");
  int tile_width = knob("tile_width", 2048, 16, 8192, "Outputs of a CPU task or a CUDA block, in time");
  int tile_channels = knob("tile_channels", 1, 1, 256, "And in channels");
  int loads = knob("loads", 4, 1, 32, "Loads that are unrolled while a tile is staged");
  int max_phases = knob("max_phases", 1, 1, 64, "The most phases of a decimation that one pass takes");
  int max_depth = knob("max_depth", 512, 1, 4096, "The most taps of each phase that one pass takes");

  struct Facts {
    std::int64_t channels;
    std::int64_t outputs;  ///< Of each channel.
    std::int64_t phases;   ///< Of the decimation that have taps.
    bool interleaved;
    bool aligned;  ///< As the knob requires.
  };
  [[nodiscard]] bool can_take(const Facts& facts) const { return !aligned || facts.aligned; }

  [[nodiscard]] int whole_band() const { return band > 4 ? round_up(band, 4) : band; }
};

struct PolyphaseKnobs : KnobSet {
  /// Taps side by side: in a vector, or one for each of so many CUDA threads.
  int lanes = knob("lanes", 8, 1, 32);
  /// CPU, with one lane: the outputs of a vector, which share a longer window. Its further weights are 0.
  int band = knob("band", 1, 1, 16);
  int tile_width = knob("tile_width", 2048, 4, 8192);  ///< Outputs in a row of a CPU task or a CUDA block.
  int tile_height = knob("tile_height", 8, 1, 16);     ///< The rows that one loop over the taps sums.

  struct Facts {
    std::int64_t spacing;  ///< The samples from one window to the next, as far as they lie apart in memory.
    std::int64_t taps;     ///< Of a window.
    std::int64_t phases;
    bool may_widen;  ///< A NaN may reach outputs whose taps do not cover it.
  };
  [[nodiscard]] bool can_take(const Facts& facts) const {
    return band == 1 || (facts.may_widen && band * (facts.spacing + 1) <= 2 * facts.taps &&
                         facts.phases * facts.taps * band <= 1 << 19);
  }
};

struct SectionsKnobs : KnobSet {
  int sections = knob("sections", 4, 1, abi::max_iir_sections);

  [[nodiscard]] int state() const { return 2 * sections; }
};

struct IirKnobs : SectionsKnobs {
  bool samples = flag("samples");  ///< The outputs are written.
  bool states = flag("states");    ///< The state at the end is. A CUDA kernel writes only one of the two.
  bool across = flag("across");    ///< CUDA: the lanes lie side by side, as interleaved channels do.
  /// The most steps of a launch, and the lanes of a CPU's launch or a CUDA block.
  int tile_width = knob("tile_width", 512, 32, 4096);
  int tile_height = knob("tile_height", 8, 4, 256);
  int shared_kib = shared_kib_knob();

  struct Facts {
    bool samples;
    bool across;
    std::int64_t sections;  ///< That are still to be run.
  };
  [[nodiscard]] bool can_take(const Facts& facts) const { return samples == facts.samples; }
};

struct IirCarryKnobs : SectionsKnobs {
  bool last = flag("last");                    ///< Only the last state of each group is written.
  int threads = knob("threads", 64, 32, 256);  ///< Of a CUDA block.

  struct Facts {
    bool last;
    std::int64_t sections;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const {
    return last == facts.last && sections == facts.sections;
  }
};

using FirRepairKnobs = BlockKnobs;
using SegmentsKnobs = BlockKnobs;

}  // namespace halokit::schedules
