#pragma once

#include <vector>

#include "generators/common/abi.h"
#include "generators/rank/abi.h"

/// One pass of a pipeline, as the runtime plans it and the compiler reads it.
///
/// Its function takes the inputs, the scalars, an int that is 0, a float `jitter`, the width and the height
/// of the image and of a tile, and the outputs. Arrays are (channel, x, y, item).
namespace halokit::abi {

enum class Op {
  // clang-format off
  input, constant, scalar, filter,
  convert, negate, abs, sqrt, exp, log, sin, cos, tanh, floor, ceil, trunc, rint, isnan, logical_not,
  add, subtract, multiply, divide, power, mod, min, max, arctan2,
  less, less_equal, equal, not_equal, logical_and, logical_or,
  clip, where,
  // clang-format on
};

/// A sample of float32 or float64. A truth is 0 or 1. The operands of arithmetic all have one type.
struct Value {
  Op op = Op::constant;
  bool wide = false;               ///< It is float64.
  std::vector<int> operands = {};  ///< Earlier values. A filter has its image and its fill.
  double number = 0;               ///< Of a constant, which is finite.
  int index = 0;                   ///< Of the input, the scalar or the filter.
  int channel = 0;                 ///< Of the input.
};

/// out(x, y) = sum over (i, j) of taps[j][i] * image(x - anchor_x + i, y - anchor_y + j)
struct Correlation {
  std::vector<std::vector<double>> taps;
  int anchor_x = 0;
  int anchor_y = 0;
  BorderCode border = border_constant;
  /// Off for the second factor of a separable filter. The first has read the extended image on all its rows.
  bool extends = true;
  /// In place of the sum, that rank of the samples under the taps that are not 0.
  bool ranks = false;
  Rank rank = rank_median;
};

struct Image {
  SampleCode type = sample_float32;
  int channels = 1;
};

/// A value that a tile holds for later stages.
struct Held {
  int value = 0;
  int reader = -1;  ///< A filter whose border it gets, as an index of the values; or none.
};

/// Values that are computed together, on a tile and a halo around it.
struct Stage {
  std::vector<Held> held = {};
  int halo_x = 0;  ///< In pixels.
  int halo_y = 0;
  bool along_rows = false;  ///< Neighbours in a row share more of their loads than those in a column.
};

struct Pass {
  /// Over 1, all channels are treated alike: arrays then have one channel, and rows of this many samples for
  /// each pixel.
  int spacing = 1;
  bool periodic = false;  ///< Every filter wraps.
  std::vector<Image> inputs = {};
  std::vector<Image> outputs = {};  ///< With equal channels.
  std::vector<Value> values = {};
  std::vector<Correlation> filters = {};
  std::vector<int> results = {};  ///< For each channel of each output.
  /// If there are any, `add`, `min` or `max` for each output, which then has one sample for each tile.
  std::vector<Op> reductions = {};
  std::vector<Stage> stages = {};
  /// In samples. On a CPU these are the most, and the arguments decide.
  int tile_width = 0;
  int tile_height = 0;
  int threads = 0;  ///< Of a CUDA block.
};

/// The width of a tile is a multiple of this.
constexpr int tile_width_unit = 32;
/// On a CPU its height is a multiple of this. That many rows are computed together, and share their loads.
constexpr int cpu_strip = 4;
constexpr int max_tile_side = 4096;

}  // namespace halokit::abi
