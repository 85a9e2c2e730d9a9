#include "reference/stencil.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/convolve.h"

namespace halokit::test {
namespace {

Grid step(const Grid& image, const Grid& weights, const Grid& source, Border border) {
  Grid next = source;
  const auto [rows, columns, channels] = image.shape;
  for (std::int64_t y = 0; y < rows; ++y) {
    for (std::int64_t x = 0; x < columns; ++x) {
      const bool at_edge = y == 0 || x == 0 || y == rows - 1 || x == columns - 1;
      for (std::int64_t c = 0; c < channels; ++c) {
        double sum = 0;
        for (int j = 0; j < 3; ++j) {
          for (int i = 0; i < 3; ++i) {
            sum += weights.at(j, i) * (at_edge ? extended_at(image, y + j - 1, x + i - 1, c, border, 0)
                                               : image.at(y + j - 1, x + i - 1, c));
          }
        }
        next.at(y, x, c) += sum;
      }
    }
  }
  return next;
}

}  // namespace

Iterate reference_stencil(const Grid& image, const Grid& weights, const Grid& source, Border border,
                          std::int64_t steps, const Grid* fixed) {
  const auto next = [&](const Grid& values) {
    Grid stepped = step(values, weights, source, border);
    for (std::size_t i = 0; fixed != nullptr && i < stepped.values.size(); ++i) {
      if (fixed->values[i] != 0) stepped.values[i] = image.values[i];
    }
    return stepped;
  };
  Iterate result{image, std::max(largest_magnitude(image), largest_magnitude(source))};
  for (std::int64_t done = 0; done < steps; ++done) {
    result.values = next(result.values);
    result.largest = std::max(result.largest, largest_magnitude(result.values));
  }
  Grid change = next(result.values);
  for (std::size_t i = 0; i < change.values.size(); ++i) change.values[i] -= result.values.values[i];
  result.change = norm(change);
  return result;
}

Grid reference_edges(const Grid& image) {
  return step(image, {{0, 1, 0}, {1, -4, 1}, {0, 1, 0}}, Grid(image.shape), Border::constant);
}

Iterate reference_jacobi(const Grid& edges, const Grid& start, std::int64_t steps) {
  Grid source = edges;
  for (double& value : source.values) value /= -4;
  return reference_stencil(start, {{0, 0.25, 0}, {0.25, 0, 0.25}, {0, 0.25, 0}}, source, Border::constant,
                           steps);
}

double norm(const Grid& grid) {
  return std::sqrt(std::inner_product(grid.values.begin(), grid.values.end(), grid.values.begin(), 0.0));
}

double largest_magnitude(const Grid& grid) {
  const auto [low, high] = std::minmax_element(grid.values.begin(), grid.values.end());
  return std::max(-*low, *high);
}

}  // namespace halokit::test
