#pragma once

#include <cmath>
#include <numeric>

#include "schedules/common/knobs.h"

namespace halokit::schedules {

struct AlphaKnobs : KnobSet {
  /// Pixels of a row in a CPU task or a CUDA block.
  int run = knob("run", 256, 32, 65536);
};

struct ReorientKnobs : KnobSet {
  int channels = knob("channels", 1, 1, 4);
  /// On: the image is transposed. Off: its rows are reversed.
  bool transposes = flag("transposes");
  /// The pixels of a vector, and so the least side of an image.
  int lanes = knob("lanes", 8, 4, 32);
  /// The pixels of a task's tile.
  int tile_width = knob("tile_width", 64, 32, 4096);
  int tile_height = knob("tile_height", 64, 4, 1024);

  struct Facts {
    std::int64_t channels;
    bool transposes;
    std::int64_t side;  ///< The shorter one, of those that vectors run along.
  };
  [[nodiscard]] bool can_take(const Facts& facts) const {
    return channels == facts.channels && transposes == facts.transposes && facts.side >= lanes;
  }
};

struct HalveKnobs : KnobSet {
  int channels = knob("channels", 1, 1, 4);
  int block = knob("block", 64, 64, 256);  ///< Samples that are summed down the columns together.
  int pixels = knob("pixels", 16, 2, 32);  ///< That are stored together.
  int tile_height = knob("tile_height", 16, 1, 256);

  struct Facts {
    std::int64_t channels, columns, rows;  ///< Of the output.
  };
  [[nodiscard]] bool can_take(const Facts& facts) const {
    return facts.channels == channels && 2 * facts.columns >= block && facts.rows >= 2;
  }
};

struct ResizeKnobs : KnobSet {
  bool across = flag("across");          ///< Off: rows stay as they are.
  bool down_first = flag("down_first");  ///< CPU: fewer rows are transposed so, if the image gets shorter.
  /// Output samples across a CPU task or a CUDA block, and down the latter.
  int tile_width = knob("tile_width", 256, 32, 4096);
  int tile_height = knob("tile_height", 4, 1, 32);
  int vectors = knob("vectors", 2, 1, 8);  ///< CPU: of rows, that are resized together.
  /// CUDA: the samples of a row that a block shares, once it has summed down them. That sets its width.
  int patch = knob("patch", 0, 0, 1024);
  int warps = knob("warps", 8, 1, 32);  ///< Of a block with a patch. It divides `tile_height`.
  int registers = registers_knob();

  struct Facts {
    bool across;
    std::int64_t width;  ///< The samples in a row of the source.
    std::int64_t reach;  ///< No fewer than those that the bounds of one output span.
    std::int64_t rows;   ///< Of the output.
    bool enlarges;       ///< Along the rows.
    bool drops_rows;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const {
    // A pass that only goes down the rows has no use for transposing them.
    return (down_first ? facts.across : across || !facts.across) &&
           (patch == 0 || (2 * facts.reach <= patch && patch <= facts.width && tile_height <= facts.rows));
  }
};

struct SampleKnobs : KnobSet {
  int taps = knob("taps", 2, 1, 6);  ///< Along each axis.
  int rank = knob("rank", 2, 2, 3);  ///< The axes of the source.
  /// Over 1, pixels of so many adjacent channels are taken whole.
  int channels = knob("channels", 1, 1, 4);
  /// CPU: over 1, so many adjacent samples of a window are read as one word, of up to 64 bits.
  int word_samples = knob("word_samples", 1, 1, 8);
  int run = knob("run", 32, 8, 128);  ///< CPU: the outputs side by side that are summed in one way.
  int runs = knob("runs", 4, 2, 32);  ///< CPU: those whose windows are found together.
  /// Outputs of a CPU task or a CUDA block.
  int tile_width = knob("tile_width", 256, 8, 4096);
  int tile_height = knob("tile_height", 16, 1, 256);
  int map_tile_width = knob("map_tile_width", 2048, 8, 4096);  ///< CPU: where positions come from maps.
  bool grey = flag("grey");            ///< CUDA: there is one channel, whose taps along x are adjacent.
  int strip = knob("strip", 2, 2, 8);  ///< CUDA: the rows of a thread.
  bool only_maps = flag("only_maps");  ///< It takes no matrices, which saves registers.
  int registers = registers_knob();

  struct Facts {
    int taps;
    int rank;
    std::int64_t channels;  ///< 1 unless they are adjacent, in the image and in the output.
    bool has_adjacent_taps;
    std::int64_t width;  ///< Of the source.
    bool has_maps;
  };
  [[nodiscard]] bool can_take(const Facts& facts) const {
    return taps == facts.taps && rank == facts.rank && (channels == 1 || channels == facts.channels) &&
           (!needs_adjacent_taps() || facts.has_adjacent_taps) &&
           (word_samples == 1 || facts.width >= taps) && (!only_maps || facts.has_maps);
  }
  [[nodiscard]] bool is_bilinear() const { return taps == 2 && rank == 2; }
  [[nodiscard]] bool needs_adjacent_taps() const { return (word_samples > 1 && channels == 1) || grey; }
};

struct ScatterKnobs : KnobSet {
  /// Pixels that a CPU task or a CUDA block looks up. The last column only serves its neighbour.
  int tile_width = knob("tile_width", 32, 16, 1024);
  int tile_height = knob("tile_height", 8, 1, 256);
};

struct WarpKnobs : KnobSet {
  int taps = knob("taps", 2, 1, 4, "Along each axis: 1 for nearest, 2 for linear, 4 for cubic");
  int tile_width = knob("tile_width", 64, 4, 128, "Outputs across a CPU task or a CUDA block");
  int tile_height = knob("tile_height", 64, 4, 128, "Outputs down a CPU task or a CUDA block");
  int strip =
      knob("strip", 8, 1, 32,
           "Rows of a tile whose addresses a CPU works out together, or that one CUDA thread computes");
  int patch_side = knob("patch_side", 0, 0, 256,
                        "The most rows and columns of the source that a tile copies; a multiple of the next "
                        "two. 0: gather from the image");
  int copy_columns = knob("copy_columns", 16, 8, 256, "A patch is copied in unrolled chunks of this width");
  int copy_rows = knob("copy_rows", 1, 1, 256, "And of this height");
  int padding = knob("padding", 0, 0, 64,
                     "Samples after each row of a patch, which spread its columns over banks or cache sets");
  bool widen = flag("widen", "1: a patch holds 32-bit values, converted once, in place of narrower samples");
  int word_taps = knob(
      "word_taps", 1, 1, 4,
      "Neighbouring taps fetched as one word: up to 32 bits of integers or 64 of float32, and not widened");
  int vectors = knob("vectors", 1, 1, 4,
                     "CPU: vectors of float32 that are blended together; with whole pixels, groups of 8");
  int channels = knob("channels", 1, 1, 4, "Over 1: pixels of this many adjacent channels are taken whole");
  int shared_kib = shared_kib_knob();

  /// CPU: the pixels that are blended together, if they are taken whole.
  [[nodiscard]] int whole_pixels_together() const { return 8 * vectors; }
  /// CPU: the same for any kernel, where a vector has that many `lanes` of float32.
  [[nodiscard]] int pixels_together(int lanes) const {
    return channels > 1 ? whole_pixels_together() : lanes * vectors;
  }
  /// CPU: the samples that are copied together at the image's edge. The padding must hold them.
  [[nodiscard]] int chunk() const { return std::gcd(copy_columns, std::max(padding, 1)); }

  /// How far one source coordinate moves from an output to the next.
  struct Slope {
    double per_column = 0;
    double per_row = 0;
  };
  struct Facts {
    int taps;
    Slope x = {};
    Slope y = {};
    std::int64_t channels = 1;  ///< 1 unless they are adjacent, in the image and in the output.
    std::int64_t pixels = 0;    ///< Of one output.
    std::int64_t items = 1;
  };
  /// The source pixels that a tile touches along that coordinate.
  [[nodiscard]] double patch_extent(Slope slope) const {
    return std::ceil(std::abs(slope.per_column) * (tile_width - 1) +
                     std::abs(slope.per_row) * (tile_height - 1) + 0.01) +
           taps;
  }
  [[nodiscard]] bool can_take(const Facts& facts) const {
    return taps == facts.taps && (channels == 1 || channels == facts.channels) &&
           (patch_side == 0 || std::max(patch_extent(facts.x), patch_extent(facts.y)) <= patch_side);
  }
};

}  // namespace halokit::schedules
