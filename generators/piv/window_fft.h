#pragma once

#include "generators/common/tile_transform.h"
#include "generators/common/transposed_copy.h"

namespace halokit::algorithms {

struct WindowFftStages {
  Halide::Func loaded{"loaded"};
  TransposedCopy rows{};
  TransposedCopy restored{};
  std::vector<TilePass> passes{};
  Halide::Func output{"planes"};
};

/// roots(n + j, part) of `TileTransform`, as a constant.
inline Halide::Func constant_roots(int longest) {
  Halide::Buffer<float> table(2 * longest, 2, "roots");
  table.for_each_element([&](int index, int part) {
    const double cycles = index / std::max<double>(std::bit_floor(static_cast<unsigned>(index)), 1);
    const double angle = -2 * std::numbers::pi * cycles;
    table(index, part) = static_cast<float>(part == 0 ? std::cos(angle) : std::sin(angle));
  });
  return Halide::Func(table);
}

/// output(u, y, w) is the circular correlation of tiles(., ., w, 0) with tiles(., ., w, 1), at a lag of (u,
/// y).
///
/// With a the first tile flipped on both axes, b the second, and * convolution, the correlation is a * b.
/// Since (a + ib) * (a + ib) = a * a - b * b + 2i (a * b), one complex transform each way is enough. Each
/// tile is first divided by the root of its energy, or the fainter would be lost in the rounding of the
/// other. Vectors have so many `lanes`; with 1, the tile stays in place in a GPU's shared memory.
inline WindowFftStages correlate_windows(const Halide::Func& tiles, const Halide::Func& energies,
                                         const TileShape& shape, int lanes) {
  const Halide::Var x("x"), y("y"), part("part"), w("w");
  const bool in_place = lanes == 1;
  const auto norm = [&](const Halide::Expr& frame) { return sqrt(max(energies(frame, w), 1e-36f)); };
  WindowFftStages stages;
  stages.loaded(x, y, part, w) =
      select(part == 0, tiles(shape.columns - 1 - x, shape.rows - 1 - y, w, 0), tiles(x, y, w, 1)) *
      strict_float(1 / norm(part));

  TileTransform transform(shape, constant_roots(std::max(shape.rows, shape.columns)), in_place);
  transform.transform_columns(stages.loaded);
  stages.rows =
      in_place ? TransposedCopy{{}, stages.loaded} : transposed_copy(stages.loaded, 0, lanes, "rows");
  transform.change_spectrum(stages.rows.copy, [](const Complex& point, const Halide::Expr&,
                                                 const Halide::Expr&) { return point * point; });
  stages.restored = in_place ? stages.rows : transposed_copy(stages.rows.copy, 1, lanes, "restored");
  transform.restore_columns(stages.restored.copy);
  stages.passes = transform.passes();

  // The flip took x to side - 1 - x, not to -x, so lag u is at index u - 1.
  const auto before = [](const Halide::Expr& index, int side) {
    return select(index == 0, side - 1, Halide::likely(max(index - 1, 0)));
  };
  const float scale = 0.5f / static_cast<float>(shape.rows * shape.columns);
  stages.output(x, y, w) = stages.restored.copy(before(x, shape.columns), before(y, shape.rows), 1, w) *
                           strict_float(norm(0) * scale * norm(1));
  return stages;
}

}  // namespace halokit::algorithms
