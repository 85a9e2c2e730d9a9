#pragma once

#include <array>

namespace halokit::abi {

/// Rows of a centred image, and both sides of an array of window sums, are multiples of this many samples.
constexpr int match_unit = 16;

/// What a missing sample, one that is non-finite or outside the image, adds to the sum of a window. It is
/// finite, since fast-math assumes that of every sum. A sum above `missing_limit` includes one.
constexpr double missing_weight = 1e200;
constexpr double missing_limit = missing_weight / 2;

/// The integer form of corr2 copies the image to rows of `integer_pitch` columns, an odd number of cache
/// lines. It takes images of up to `integer_reach` columns: the rest holds the padding of a tile, and the
/// rows of one tile then cannot overflow a 32-bit sum.
constexpr int integer_pitch = 560;
constexpr int integer_reach = 480;

/// What the score kernel is told about a template, as float64: the sum that rounding has left in its centred
/// samples, the place of its first window, and the inverse of its norm.
enum ScoreTerm { term_residue, term_first_x, term_first_y, term_inverse_norm, term_count };

/// A peak is placed by the scores in a square of this side around it.
constexpr int peak_side = 9;

/// What the score kernel says about a strip of one template's map.
struct StripSummary {
  double largest_energy;  ///< A window's sum of squares.
  double least_spread;    ///< The sum of squared deviations of a window that is not flat.
  double best_x;          ///< Of the first best score.
  double best_y;
  std::array<double, std::size_t{peak_side} * peak_side>
      scores;  ///< Around it, row by row. NaN outside the positions.
};
constexpr int summary_fields = sizeof(StripSummary) / sizeof(double);

/// The sums over two centred images a and b that their correlation follows from. The pairs of samples are
/// counted only where some may be left out.
enum Moment { moment_a, moment_b, moment_aa, moment_bb, moment_ab, moment_pairs, moment_count };
/// The most columns that one set of those covers.
constexpr int moment_segment = 16384;

/// What is said of each column of some scores. One that has only NaN gets `no_score`.
enum ColumnPeak { column_peak_score, column_peak_row, column_peak_fields };
constexpr float no_score = -0x1p127F;

/// The most positions in a strip. A score of 25 bits and a position of 26 share one float64.
constexpr int max_strip_positions = 1 << 26;

}  // namespace halokit::abi
