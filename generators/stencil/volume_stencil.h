#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "generators/pointwise/abi.h"
#include "generators/stencil/reflection.h"

namespace halokit::algorithms {

/// Volumes that are cut along z into slabs of so many planes, the last of which overlaps the one before.
struct Slabs {
  Halide::Expr planes, depth, items;

  [[nodiscard]] Halide::Expr in_volume() const { return max((depth + planes - 1) / planes, 1); }
  [[nodiscard]] Halide::Expr item(const Halide::Expr& slab) const {
    return unsafe_promise_clamped(slab / in_volume(), 0, items - 1);
  }
  [[nodiscard]] Halide::Expr first_plane(const Halide::Expr& slab) const {
    return min(slab % in_volume() * planes, depth - planes);
  }
};

/// All are indexed (x, y, z, item).
struct VolumeStencil {
  Halide::Func volume;
  Halide::Func added;  ///< To the result of the last step, times `scale`.
  Halide::Expr scale;
  Halide::Func marks;  ///< `abi::fixed_mark` where a step gives 0, if it is `masked`.
  std::array<Halide::Expr, 3> size;
  Halide::Expr border;
  std::array<Halide::Expr, 27> weights;  ///< Plane by plane, and row by row.
  int taps;  ///< 27: any. 7: the centre, and one for the two neighbours along each axis.
  bool masked;
  std::optional<Slabs> slabs = {};  ///< With them, the steps are indexed (x, y, plane of the slab, slab).
};

struct VolumeSteps {
  std::vector<Halide::Func> states{};  ///< The extended volume, then the result of each step.
  Halide::Func is_free{"is_free"};     ///< 0 where a step gives 0. Only if the stencil is masked.
  Halide::Func result{"result"};       ///< It may be asked for outside the volume.
};

/// `depth` steps without a source, plus `added`. Steps are linear, so all that the source and the fixed cells
/// bring to the result is the same in every pass, and is computed once.
///
/// The border is applied once too. For a depth over 1 the weights must preserve it: they are symmetric along
/// each axis, or the border wraps, or it is constant and the stencil masked. The depth is then less than
/// every side.
inline VolumeSteps iterate_volume(const VolumeStencil& stencil, int depth) {
  using Halide::Expr;
  const std::vector<Halide::Var> here{Halide::Var("x"), Halide::Var("y"), Halide::Var("z"),
                                      Halide::Var("item")};
  const Halide::Type type = stencil.volume.type();
  const Reflection reflection{stencil.border, type, !stencil.masked};
  std::vector<Expr> cell(here.begin(), here.end());
  if (stencil.slabs)
    cell = {here[0], here[1], stencil.slabs->first_plane(here[3]) + here[2], stencil.slabs->item(here[3])};
  std::vector<Expr> place = cell;
  Expr sign = Halide::cast(type, 1);
  for (int axis = 2; axis >= 0; --axis) {
    const Halide::Tuple reflected = reflection.at(cell[axis], stencil.size.at(axis));
    place[axis] = unsafe_promise_clamped(reflected[0], 0, stencil.size.at(axis) - 1);
    sign *= reflected[1];
  }

  VolumeSteps stages;
  stages.states.emplace_back("state_0")(here) = stencil.volume(place) * sign;
  if (stencil.masked) {
    stages.is_free(here) = Halide::cast<std::uint8_t>(
        sign != 0 && stencil.marks(place) != Halide::cast(type, Expr(abi::fixed_mark(type.bits()))));
  }
  for (int step = 1; step <= depth; ++step) {
    const Halide::Func state = stages.states.back();
    const auto sample = [&](int tap) -> Expr {
      return state(here[0] + tap % 3 - 1, here[1] + tap / 3 % 3 - 1, here[2] + tap / 9 - 1, here[3]);
    };
    Expr sum = stencil.weights[13] * sample(13);
    for (int tap = 0; tap < 27; ++tap) {
      if (stencil.taps == 27 && tap != 13) sum += stencil.weights.at(tap) * sample(tap);
      if (stencil.taps == 7 && (tap == 4 || tap == 10 || tap == 12))
        sum += stencil.weights.at(tap) * (sample(tap) + sample(26 - tap));
    }
    stages.states.emplace_back("state_" + std::to_string(step))(here) =
        stencil.masked ? select(stages.is_free(here) != 0, sum, 0) : sum;
  }
  const auto inside = [&](int axis) {
    return clamp(Halide::likely(here[axis]), 0, stencil.size.at(axis) - 1);
  };
  stages.result(here) =
      stages.states.back()(here) +
      stencil.scale * stencil.added(inside(0), inside(1),
                                    unsafe_promise_clamped(cell[2], 0, stencil.size[2] - 1), cell[3]);
  return stages;
}

/// An output that is written in whole tiles of `width` by `strips` of `rows`, through a slab.
struct TiledVolume {
  Halide::Func output{"stepped"};
  Halide::RDom cells{};  ///< (row, x, strip, plane, tile, slab)
};

inline TiledVolume store_in_tiles(const Halide::Func& values, const std::array<Halide::Expr, 3>& size,
                                  int width, int strips, int rows, const Slabs& slabs) {
  using Halide::Expr;
  const Expr across = max((size[0] + width - 1) / width, 1),
             down = (size[1] + strips * rows - 1) / (strips * rows);
  TiledVolume tiled;
  Halide::RDom& cell = tiled.cells = Halide::RDom({{0, rows},
                                                   {0, width},
                                                   {0, strips},
                                                   {0, slabs.planes},
                                                   {0, across * down},
                                                   {0, slabs.in_volume() * slabs.items}},
                                                  "cell");
  const Expr x = (cell[4] - cell[4] / across * across) * width + cell[1],
             y = (cell[4] / across * strips + cell[2]) * rows + cell[0];
  // Halide would fit the last tiles to a signed test. It leaves an unsigned one alone.
  const auto below = [](const Expr& index, const Expr& end) {
    return Halide::cast<std::uint32_t>(index) < Halide::cast<std::uint32_t>(end);
  };
  cell.where(below(x, size[0]) && below(y, size[1]));
  const std::vector<Halide::Var> here = values.args();
  tiled.output(here) = Halide::undef(values.type());
  tiled.output(unsafe_promise_clamped(x, 0, size[0] - 1), unsafe_promise_clamped(y, 0, size[1] - 1),
               unsafe_promise_clamped(slabs.first_plane(cell[5]) + cell[3], 0, size[2] - 1),
               slabs.item(cell[5])) = values(x, y, cell[3], cell[5]);
  return tiled;
}

}  // namespace halokit::algorithms
