#pragma once

#include "generators/filter/abi.h"
#include "schedules/common/knobs.h"

namespace halokit::schedules {

struct FilterKnobs : KnobSet {
  bool along_u = flag("along_u",
                      "0: sums run down a column and kernel rows are unrolled. 1, for kernels of few rows: "
                      "both run along a row");
  int band =
      knob("band", 4, 1, 32, "Taps unrolled in that direction. Each sample is loaded once for all of them");
  int max_along =
      knob("max_along", 64, 1, 1024,
           "The most taps that one pass takes in that direction; larger kernels take several passes");
  int max_reach = knob("max_reach", 32, 0, 1024,
                       "The most samples that one pass reaches past a tile in the other direction");
  int tile_width = knob("tile_width", 128, 32, 8192, "Outputs across a CPU task or a CUDA block");
  int tile_height = knob("tile_height", 64, 1, 512, "Outputs down a CPU task or a CUDA block");
  int accumulators =
      knob("accumulators", 8, 1, 64, "Sums that are kept in registers, in the direction of the band");
  int vectors = knob("vectors", 1, 1, 16, "CPU: vectors of accumulators side by side");
  /// Without it, a CPU makes whole rows, `tile_width` samples at a time. CUDA has `along_u`, and a thread for
  /// each of the `abi::tile_runs` * `tile_height` columns that a block may read.
  bool staged = knob("staged", 1, 0, 1,
                     "0, for separable kernels: the sums down the columns read the image itself, not a copy "
                     "of a tile") != 0;
  abi::Sums sums = static_cast<abi::Sums>(knob(
      "sums", abi::sums_float, 0, abi::sums_fixed_point,
      "0: in floats. 1: exactly in int16, for uint8 and whole taps. 2: in fixed point, for smoothing uint8"));
  int shared_kib = shared_kib_knob();

  struct Facts {
    std::int64_t rows;  ///< Of the taps, as is the next.
    std::int64_t columns;
    std::int64_t reach;  ///< Samples from the first tap of a row to its last.
    std::int64_t channels;
    std::int64_t width;  ///< Samples in a row of the input or the output, whichever has fewer.
    bool accumulates = false;
    bool adjacent = false;     ///< The samples of a row are, in the input and in the output.
    bool float_input = false;  ///< It needs no conversion.
    bool integer_output = false;
    bool whole = false;        ///< `abi::sums_whole` applies.
    bool fixed_point = false;  ///< `abi::sums_fixed_point` applies, and its error is allowed.
  };
  [[nodiscard]] bool can_take(const Facts& facts) const {
    if ((sums == abi::sums_whole && !facts.whole) || (sums == abi::sums_fixed_point && !facts.fixed_point))
      return false;
    const bool one_pass = facts.rows <= max_along && facts.reach <= max_reach && !facts.accumulates;
    if (staged)
      return along_u ? facts.channels == 1 && !facts.integer_output : one_pass || !facts.integer_output;
    if (!one_pass || facts.columns > max_along || !facts.adjacent) return false;
    if (!along_u) return facts.width >= tile_width;
    return abi::tile_runs % facts.channels == 0 &&
           (round_up(facts.columns, band) - 1) * facts.channels <= max_reach;
  }
};

/// What the tables of long separable filters and of boxes may test.
struct LongFilterFacts {
  std::int64_t longest;  ///< The taps along the axis that has more.
  std::int64_t shortest;
  std::int64_t width;   ///< As in `FilterKnobs::Facts`.
  std::int64_t height;  ///< Of the output.

  /// Whether a CUDA grid has room for the runs of a row.
  [[nodiscard]] bool fits_grid() const { return width <= std::int64_t{1} << 21; }
};

/// For a pass down the columns that writes its output transposed.
struct ColumnTapsKnobs : KnobSet {
  int run = knob("run", 16, 4, 32);  ///< Outputs of a thread.
  int band = knob("band", 16, 4, 32);

  using Facts = LongFilterFacts;
  /// Shared memory has an entry for each tap.
  [[nodiscard]] bool can_take(const Facts& facts) const {
    return facts.fits_grid() && facts.shortest >= band && facts.longest <= 3800;
  }
};

struct ChunkSumsKnobs : KnobSet {
  int threads = knob("threads", 128, 32, 512);  ///< CUDA: the columns of a block.
};

struct ColumnBoxKnobs : KnobSet {
  int group = knob("group", 8, 1, 16);  ///< The terms of a sum whose loads are in flight together.

  using Facts = LongFilterFacts;
  [[nodiscard]] static bool can_take(const Facts& facts) { return facts.fits_grid(); }
};

struct BoxKnobs : KnobSet {
  /// The columns that are summed side by side. The image is at least as wide.
  int block = knob("block", 64, 16, 256);

  using Facts = LongFilterFacts;
  [[nodiscard]] bool can_take(const Facts& facts) const { return facts.width >= block; }
};

struct FusedFftKnobs : KnobSet {
  int rows = knob("rows", 64, 16, 1024, "Of a tile; a power of two, as are the next three");
  int columns = knob("columns", 64, 16, 1024, "Of a tile");
  int radix = knob("radix", 8, 2, 64,
                   "The most points that a pass transforms together. They should fit the registers");
  int last_radix = knob("last_radix", 8, 2, 64, "The same for the last pass, which needs no twiddle factors");
  bool signal =
      flag("signal", "1: the rows of a tile follow each other in one signal. 0: they are an image's");
  int together = knob(
      "together", 16, 4, 1024,
      "CUDA: the threads of a block, which takes one tile. CPU: the rows that are filtered side by side");
  int shared_kib = shared_kib_knob();
  int registers = registers_knob();
  bool deconvolves =
      flag("deconvolves", "1: each output is divided into, or multiplied by, a sample of another image");
};

struct SurveyKnobs : KnobSet {
  bool signal = flag("signal");
  int cells = knob("cells", 8, 1, 4096);  ///< Side by side in a CPU task or a CUDA block.

  struct Facts {
    bool signal;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const { return signal == facts.signal; }
};

struct JudgeKnobs : KnobSet {
  bool signal = flag("signal");
  /// CUDA: the threads that share a transform's groups of cells, and the transforms of a block.
  int lanes_across = knob("lanes_across", 1, 1, 256);
  int lanes_down = knob("lanes_down", 1, 1, 256);
  int together = knob("together", 1, 1, 64);

  struct Facts {
    bool signal;
    std::int64_t groups;  ///< In a transform.
  };
  [[nodiscard]] bool can_take(const Facts& facts) const { return signal == facts.signal; }
};

/// As in `algorithms::RepairPatch`.
struct RepairKnobs : KnobSet {
  int warps = knob("warps", 4, 1, 8);
  int strip = knob("strip", 8, 1, 16);
  int tiles = knob("tiles", 8, 1, 64);
};

using DirectKnobs = FilterKnobs;
using FftCropKnobs = BlockKnobs;
using FftMultiplyKnobs = BlockKnobs;
using FftPadKnobs = BlockKnobs;
using MagnitudesKnobs = BlockKnobs;
using SeparableKnobs = FilterKnobs;
using SparseProductKnobs = BlockKnobs;

}  // namespace halokit::schedules
