#pragma once

namespace halokit::abi {

/// The distance between runs of packed taps. It is a multiple of four, so that four load at once, and leaves
/// room for a last band that is loaded whole but not used whole.
constexpr int taps_pitch(int max_along, int band) { return (max_along + band + 6) / 4 * 4; }

/// How a direct or a separable filter sums, which decides the form of its taps.
enum Sums {
  sums_float,  ///< In float64 for a float64 output, and else in float32.
  sums_whole,  ///< Exactly, in int16, of uint8 samples and whole taps.
  /// From uint8 to uint8, with symmetric taps of odd length that sum to at most 1. A tap is a uint16 with 16
  /// binary places. One before the middle stands for its mirror image too, and is their sum.
  sums_fixed_point,
};

/// The runs of outputs in a tile along an axis. Any usual count of channels divides it.
constexpr int tile_runs = 12;

/// A box is summed from chunks of this many samples.
constexpr int box_chunk = 16;

/// The outputs across a fused tile of an image are a multiple of this.
constexpr int fused_step_unit = 16;

/// A survey for a library's transforms describes cells of 16x16 samples of an image, or of 256 samples of a
/// signal.
constexpr int cell_side = 16;
constexpr int cell_columns(bool signal) { return signal ? cell_side * cell_side : cell_side; }
constexpr int cell_rows(bool signal) { return signal ? 1 : cell_side; }
enum CellField { cell_mean, cell_highest, cell_lowest, cell_fields };  ///< The mean is that of magnitudes.

/// What becomes of a transform's outputs. They are kept as they are; or they cannot be negative, so that
/// rounding must not make them so; or, if the verdict is not finite, they are computed again another way.
constexpr int verdict_plain = 0;
constexpr int verdict_no_negatives = 1;

}  // namespace halokit::abi
