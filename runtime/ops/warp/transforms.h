#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "core/volumes.h"
#include "generators/warp/abi.h"
#include "halokit/rotate.h"

namespace halokit {

/// Its rows take (x, y, z, 1) of an output to x, y, and z or a perspective's w.
using Matrix = std::array<std::array<double, 4>, 3>;

inline Matrix matrix_of(const Affine& map) {
  return {{{map[0][0], map[0][1], 0, map[0][2]}, {map[1][0], map[1][1], 0, map[1][2]}, {0, 0, 1, 0}}};
}

inline Affine affine_of(const Matrix& matrix) {
  return {{{matrix[0][0], matrix[0][1], matrix[0][3]}, {matrix[1][0], matrix[1][1], matrix[1][3]}}};
}

/// The first output lies at that place of the input.
inline Matrix translation_to(double x, double y, double z = 0) {
  return {{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}}};
}

/// The same map, for the part of the output that starts there.
inline Matrix from_corner(Matrix matrix, Voxels corner) {
  for (auto& row : matrix) {
    for (const int axis : {0, 1, 2}) row[3] += row.at(axis) * static_cast<double>(corner[axis]);
  }
  return matrix;
}

/// Whether an affine map takes pixel centres to pixel centres.
inline bool is_integral(const Matrix& matrix) {
  return std::ranges::all_of(matrix, [](const auto& row) {
    return std::ranges::all_of(row, [](double entry) { return entry == std::floor(entry); });
  });
}

/// From the outputs of a batch to their places in its input.
struct Transforms {
  enum Kind { shift, affine, perspective, mapped };

  Kind kind = affine;
  int rank = 2;  ///< 3 for volumes.
  std::vector<Matrix> matrices = {};
  /// In their place: for each axis, a map of an output's shape for each transform.
  std::vector<ConstBatch> maps = {};
  /// The transform of each item, in the order of `Job::first_item`. It is empty if there is only one.
  std::vector<std::int64_t> owners = {};

  [[nodiscard]] std::int64_t owner(std::int64_t item) const { return owners.empty() ? 0 : owners[item]; }
  /// The matrix of that item alone.
  [[nodiscard]] Transforms only(std::int64_t item) const { return {kind, rank, {matrices[owner(item)]}}; }
  [[nodiscard]] bool are_integral() const {
    return kind <= affine && std::ranges::all_of(matrices, is_integral);
  }
  /// Of an item.
  [[nodiscard]] Voxels size_of(Shape item) const {
    return rank == 3 ? voxels_of(item) : Voxels{item.columns, item.rows, 1};
  }
};

}  // namespace halokit
