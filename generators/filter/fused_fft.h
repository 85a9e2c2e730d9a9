#pragma once

#include "generators/common/extend.h"
#include "generators/common/tile_transform.h"
#include "generators/common/transposed_copy.h"
#include "generators/filter/tile_judge.h"

namespace halokit::algorithms {

struct FusedFft {
  Extension extension;
  TileShape shape;
  Halide::Func roots;
  Halide::Func spectrum;
  Halide::Expr peakedness, quietest_share, taps_have_no_negatives;  ///< As in `TileCriteria`.
  Halide::Expr has_zero_border;
  Halide::Expr step_u, step_y;  ///< The outputs that a real tile gives. A signal's `step_y` is 1.
  Halide::Expr width, height;   ///< Of the output.
  /// Of a CPU's vectors. The rows then have an array of their own, which is transposed, and so has the
  /// result. With 0, one array holds a tile throughout, as in a GPU's shared memory.
  int lanes;
  int loaders;  ///< With one array, so many share the loading of a tile.
  /// If there is one, it takes a sum and the sample of `operand` (u, y, item) in its place to the output.
  std::function<Halide::Expr(const Halide::Expr&, const Halide::Expr&)> finish = {};
  Halide::Func operand = {};
};

/// The loops of the update that copies tiles to the output.
struct Cells {
  Halide::RVar x, y, part, tile_u, tile_y;
};

struct FusedFftStages {
  /// Its first two updates read an inner tile, and one at the edge. With vectors, the third is its survey.
  Halide::Func loaded{"loaded"};
  std::vector<Halide::RVar> decision{};  ///< The loop of each of the updates that follow.
  Halide::Func kept_bits{"kept_bits"};
  TransposedCopy rows{};
  TransposedCopy restored{};
  std::vector<TilePass> passes{};
  Halide::Func output{"filtered"};
  Halide::Func operands{
      "operands"};  ///< For each cell of a tile that lies in one array, if the job has a finish.
  Cells cells{};
};

/// Overlap-save in one pass over memory. The kernel is real, so two neighbouring tiles go through one complex
/// transform, as its real and its imaginary part. A non-finite sample reaches every output of both, and so
/// does the verdict of a `TileJudge`.
inline FusedFftStages filter_tiles(const FusedFft& job) {
  using Halide::Expr;
  const Halide::Var x("x"), y("y"), part("part"), tile_u("tile_u"), tile_y("tile_y");
  const Halide::Var item = job.extension.source.batch.front();
  const std::vector<Halide::Var> here{x, y, part, tile_u, tile_y, item};
  const TileShape& shape = job.shape;
  const Extension& extension = job.extension;
  const Source& source = extension.source;
  const Halide::Type type = extension.image.type();
  const bool in_place = job.lanes == 0;

  // Where a point lies in the source, from the corner of its real tile.
  const auto along = [&](const Expr& column, const Expr& row) {
    return shape.signal ? row * shape.columns + column : column;
  };
  const auto down = [&](const Expr& row) { return shape.signal ? Expr(0) : row; };

  FusedFftStages stages;
  const Expr first_u = 2 * tile_u * job.step_u + extension.left;
  const Expr first_v = tile_y * job.step_y + extension.top;
  const Expr inside = first_u >= 0 &&
                      first_u + job.step_u + along(shape.columns - 1, shape.rows - 1) < source.width &&
                      first_v >= 0 && first_v + down(shape.rows - 1) < source.height;
  const auto u_of = [&](const TilePlace& at) {
    return (2 * tile_u + at.part) * job.step_u + along(at.x, at.y);
  };
  const auto v_of = [&](const TilePlace& at) { return tile_y * job.step_y + down(at.y); };
  const TileJudge::Load load_inside = [&](const TilePlace& at) {
    return source.read(unsafe_promise_clamped(u_of(at) + extension.left, 0, source.width - 1),
                       unsafe_promise_clamped(v_of(at) + extension.top, 0, source.height - 1),
                       [&](const Expr& value) { return cast(type, value); });
  };
  const TileJudge::Load load_anywhere = [&](const TilePlace& at) {
    return extension.image(u_of(at), v_of(at), item);
  };
  // Zeros beyond the edge do not make a tile quiet.
  const auto samples_that_count = [&](const TilePlace& at, int columns, int rows) {
    const auto overlap = [](const Expr& first, int length, const Expr& size) {
      return max(min(first + length, size) - max(first, 0), 0);
    };
    return select(job.has_zero_border,
                  overlap(u_of(at) + extension.left, columns, source.width) *
                      overlap(v_of(at) + extension.top, rows, source.height),
                  columns * rows);
  };

  stages.loaded(here) = Halide::undef(type);
  const TileJudge judge(stages.loaded, shape,
                        {job.peakedness, job.quietest_share, job.taps_have_no_negatives,
                         inside || !job.has_zero_border, samples_that_count});
  const int strips = judge.strips_in_cell();
  for (const bool interior : {true, false}) {
    const TileJudge::Load& load = interior ? load_inside : load_anywhere;
    // A GPU notes the samples while it has them in registers. A CPU reads whole rows, and looks again.
    const int loaders = std::min(job.loaders, judge.cells() * strips);
    Halide::RDom r = in_place ? Halide::RDom(0, judge.cells() * strips / loaders, 0, loaders, "load")
                              : Halide::RDom(0, shape.rows, "load");
    r.where(interior ? inside : !inside);
    if (in_place) {
      judge.survey(r.y % strips, r.x * (loaders / strips) + r.y / strips, load);
    } else {
      stages.loaded(x, r.x, part, tile_u, tile_y, item) = load({x, r.x, part});
    }
  }
  if (!in_place) {
    const Halide::RDom strip(0, strips, 0, judge.cells(), "strip");
    judge.survey(strip.x, strip.y);
  }
  stages.decision = judge.decide(!in_place);

  TileTransform transform(shape, job.roots, in_place);
  transform.transform_columns(stages.loaded);
  stages.rows =
      in_place ? TransposedCopy{{}, stages.loaded} : transposed_copy(stages.loaded, 0, job.lanes, "rows");
  transform.change_spectrum(stages.rows.copy, [&](const Complex& point, const Expr& column, const Expr& row) {
    return point * Complex{job.spectrum(row, column, 0), job.spectrum(row, column, 1)};
  });
  stages.restored = in_place ? stages.rows : transposed_copy(stages.rows.copy, 1, job.lanes, "restored");
  transform.restore_columns(stages.restored.copy);
  stages.passes = transform.passes();
  stages.kept_bits(tile_u, tile_y, item) = judge.kept_bits();

  // Halide will not reorder these loops later. On a GPU, constant extents let a thread's be unrolled.
  Halide::Region loops{{0, 2}, {0, shape.rows}, {0, shape.columns}};
  if (!in_place)
    loops = {{0, shape.signal ? shape.columns : job.step_u},
             {0, 2},
             {0, shape.signal ? job.step_u / shape.columns : job.step_y}};
  loops.emplace_back(0, (job.width + 2 * job.step_u - 1) / (2 * job.step_u));
  loops.emplace_back(0, (job.height + job.step_y - 1) / job.step_y);
  Halide::RDom all(loops, "cell");
  const Cells cell = stages.cells = in_place ? Cells{all[2], all[1], all[0], all[3], all[4]}
                                             : Cells{all[0], all[2], all[1], all[3], all[4]};
  const Expr corner_u = (2 * cell.tile_u + cell.part) * job.step_u;
  const Expr corner_v = cell.tile_y * job.step_y;
  // Halide would shorten the last tile's loops to fit a signed test. It leaves an unsigned one alone, so all
  // tiles keep their constant size.
  const auto below = [&](const Expr& index, const Expr& end) {
    return in_place ? Halide::cast<std::uint32_t>(index) < Halide::cast<std::uint32_t>(max(end, 0))
                    : Halide::likely(index < end);
  };
  all.where(below(along(cell.x, cell.y), min(job.step_u, job.width - corner_u)));
  if (!shape.signal) all.where(below(cell.y, min(job.step_y, job.height - corner_v)));
  // Clearing the sign leaves NaN as it is, which a maximum would not.
  const Expr mask = stages.kept_bits(cell.tile_u, cell.tile_y, item);
  const Expr result = stages.restored.copy(cell.x, cell.y, cell.part, cell.tile_u, cell.tile_y, item);
  stages.output(x, y, item) = Halide::undef(type);
  const std::vector<Expr> place{unsafe_promise_clamped(corner_u + along(cell.x, cell.y), 0, job.width - 1),
                                unsafe_promise_clamped(corner_v + down(cell.y), 0, job.height - 1), item};
  const Expr sum = reinterpret(type, reinterpret(mask.type(), result) & mask);
  if (!job.finish) {
    stages.output(place) = sum;
  } else if (!in_place) {
    stages.output(place) = job.finish(sum, job.operand(place));
  } else {
    stages.operands(x, y, part, tile_u, tile_y, item) =
        job.operand(clamp((2 * tile_u + part) * job.step_u + min(x, job.step_u - 1), 0, job.width - 1),
                    clamp(tile_y * job.step_y + min(y, job.step_y - 1), 0, job.height - 1), item);
    stages.output(place) =
        job.finish(sum, stages.operands(cell.x, cell.y, cell.part, cell.tile_u, cell.tile_y, item));
  }
  return stages;
}

}  // namespace halokit::algorithms
