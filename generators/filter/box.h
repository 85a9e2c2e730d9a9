#pragma once

#include "generators/common/transposed_copy.h"
#include "generators/filter/box_sum.h"
#include "generators/filter/runs.h"

namespace halokit::algorithms {

struct BoxJob {
  Columns columns;
  Halide::Func chunks;  ///< From `ChunkSums`, for `down`.
  Box down;
  Box across;
  Halide::Expr channels;  ///< It divides `abi::tile_runs`.
  Halide::Expr left;      ///< The source sample under the first tap of the first output.
  Halide::Expr top;
  Halide::Expr out_width;
  Halide::Type out;
  int block;  ///< The columns that are summed together. The source is at least as wide.
  int lanes;  ///< The side of the squares that are transposed.
};

/// A strip of `box_chunk` rows is summed down the columns and transposed, so that the sums across it also run
/// on all its rows side by side.
struct BoxStages {
  Halide::Var u{"u"}, row{"row"}, strip{"strip"}, item{"item"}, block{"block"}, i{"i"}, run{"run"},
      tile{"tile"};
  Halide::Func rows{"source_rows"};
  Halide::Func margin{"margin"};  ///< For each column of `line` beyond the image, the one that it repeats.
  std::optional<BoxSum> down;     ///< (row, u, block, strip, item)
  TransposedCopy transposed;      ///< (u, row, block, strip, item)
  Halide::RDom blocks;
  Halide::Func line{"line"};           ///< (row, u, strip, item), with its border.
  Halide::Func chunks{"line_chunks"};  ///< (row, run, strip, item)
  std::optional<BoxSum> across;        ///< (i, row, run, tile, strip, item)
  Halide::RDom places;
  Halide::Func sums{"sums"};  ///< (u, row, tile, strip, item)
  TransposedCopy restored;    ///< Likewise.
  Halide::Func output{"filtered"};
};

inline void sum_boxes_down(BoxStages& stages, const BoxJob& job) {
  using Halide::Expr;
  const Halide::Var &u = stages.u, &row = stages.row, &strip = stages.strip, &item = stages.item,
                    &block = stages.block;
  const Expr width = job.columns.source.width;
  const auto block_start = [&](const Expr& which) { return min(which * job.block, width - job.block); };
  const Expr column = block_start(block) + u;
  stages.rows(row) = job.columns.place_of(job.top + row);
  const auto sample = [&](const Expr& k) {
    return job.columns.read_or_fill(column, stages.rows(strip * box_chunk + k));
  };
  const BoxSamples samples{sample,
                           [&](const Expr& k) { return sample(job.down.size / box_chunk * box_chunk + k); },
                           [&](const Expr& k) -> Expr { return job.chunks(column, strip + k, item); }};
  const BoxSum& down =
      stages.down.emplace("down", std::vector{row, u, block, strip, item}, samples, job.down, 1);

  Halide::Func sums("down_sums");
  sums(u, row, block, strip, item) = down({row, u, block, strip, item});
  stages.transposed = transposed_copy(sums, 0, job.lanes, "transposed");
  const Halide::RDom& r = stages.blocks =
      Halide::RDom(0, box_chunk, 0, job.block, 0, (width + job.block - 1) / job.block);
  stages.line(row, u, strip, item) = Halide::undef(sums.type());
  stages.line(r.x, block_start(r.z) + r.y, strip, item) = stages.transposed.copy(r.y, r.x, r.z, strip, item);
}

/// Gives the line a border as far as `end`.
inline void extend_line(BoxStages& stages, const BoxJob& job, const Halide::Expr& end) {
  using Halide::Expr;
  const Expr width = job.columns.source.width;
  const Expr before = max(-job.left, 0);
  const auto beyond = [&](const Expr& index) { return index - before + select(index < before, 0, width); };
  stages.margin(stages.u) = fold_sample(beyond(stages.u), width, job.channels, job.columns.border);
  const Halide::RDom edge(0, before + max(end - width, 0), "edge");
  const Expr fill =
      job.columns.fill * (job.down.weight * Halide::cast(job.down.weight.type(), job.down.size));
  const Expr repeated = stages.margin(edge);
  stages.line(stages.row, beyond(edge), stages.strip, stages.item) = select(
      repeated < 0, fill, stages.line(stages.row, clamp(repeated, 0, width - 1), stages.strip, stages.item));
}

inline BoxStages sum_boxes(const BoxJob& job) {
  using Halide::Expr;
  BoxStages stages;
  const Halide::Var &u = stages.u, &row = stages.row, &strip = stages.strip, &item = stages.item,
                    &run = stages.run, &tile = stages.tile;
  const RunTile runs{box_chunk, box_chunk, job.channels};
  const Expr all_runs =
      (job.out_width + box_chunk * job.channels - 1) / (box_chunk * job.channels) * job.channels;
  const Expr end = job.left + all_runs * box_chunk + (job.across.size - 1) * job.channels;
  sum_boxes_down(stages, job);
  extend_line(stages, job, end);

  const auto sample = [&](const Expr& which, const Expr& k) -> Expr {
    return stages.line(row, unsafe_promise_clamped(job.left + runs.place(which, k), job.left, end - 1), strip,
                       item);
  };
  Expr chunk = job.across.weight * sample(run, 0);
  for (int k = 1; k < box_chunk; ++k) chunk += job.across.weight * sample(run, k);
  stages.chunks(row, run, strip, item) = chunk;
  const Expr this_run = tile * abi::tile_runs + run;
  const Expr last_chunk = all_runs + (job.across.size / box_chunk - 1) * job.channels - 1;
  const BoxSamples samples{
      [&](const Expr& k) { return sample(this_run, k); },
      [&](const Expr& k) { return sample(this_run, job.across.size / box_chunk * box_chunk + k); },
      [&](const Expr& k) -> Expr {
        return stages.chunks(row, unsafe_promise_clamped(this_run + k * job.channels, 0, last_chunk), strip,
                             item);
      }};
  const BoxSum& across = stages.across.emplace("across", std::vector{stages.i, row, run, tile, strip, item},
                                               samples, job.across, 1);

  Halide::RDom& r = stages.places = Halide::RDom(0, box_chunk, 0, box_chunk, 0, abi::tile_runs, "places");
  r.where(tile * abi::tile_runs + r.z < all_runs);
  stages.sums(u, row, tile, strip, item) = Halide::undef(chunk.type());
  stages.sums(unsafe_promise_clamped(runs.place(r.z, r.y), 0, runs.extent() - 1), r.x, tile, strip, item) =
      across({r.y, r.x, r.z, tile, strip, item});
  stages.restored = transposed_copy(stages.sums, 1, job.lanes, "restored");
  const Halide::Var y("y");
  stages.output(u, y, item) = sample_of_sum(
      job.out,
      stages.restored.copy(u % runs.extent(), y % box_chunk, u / runs.extent(), y / box_chunk, item));
  return stages;
}

}  // namespace halokit::algorithms
