#pragma once

#include <array>

namespace halokit {

/// Solves the first `size` of some normal equations, whose matrix is positive definite and so needs no
/// pivots.
template <std::size_t Most>
std::array<double, Most> solve_normal_equations(std::array<std::array<double, Most>, Most> matrix,
                                                std::array<double, Most> right, std::size_t size = Most) {
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    for (std::size_t row = 0; row < size; ++row) {
      if (row == pivot) continue;
      const double share = matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t column = pivot; column < size; ++column)
        matrix[row][column] -= share * matrix[pivot][column];
      right[row] -= share * right[pivot];
    }
  }
  for (std::size_t row = 0; row < size; ++row) right[row] /= matrix[row][row];
  return right;
}

}  // namespace halokit
