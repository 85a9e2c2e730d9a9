#pragma once

#include "generators/common/extend.h"

namespace halokit::algorithms {

/// Along the samples of a row, the rows and the planes.
struct Triple {
  Halide::Expr u, y, z;
};

/// A batch of volumes (u, y, z, item), and what lies outside them. Images are volumes of one plane.
struct BorderedVolumes {
  Source source;
  Halide::Expr depth;
  Border border;  ///< Its fill has the type that `convert` gives.
  Triple start;   ///< Where the window of the first output starts.
  std::function<Halide::Expr(const Halide::Expr&)> convert;
};

/// A worker makes `columns` runs of `lanes` outputs side by side, in each of `rows` rows of a plane. A brick
/// has so many `workers` along each axis.
struct BrickShape {
  int lanes;
  int columns;
  int rows;
  Triple workers;
  /// In `Bricks::sources`, which then has one size. Else it has only those outside the volume.
  bool lists_all_columns;

  [[nodiscard]] Triple size() const { return {workers.u * (lanes * columns), workers.y * rows, workers.z}; }
};

/// Cuts an output (u, y, z, item) into bricks. An algorithm defines its stages on `here`, reads its input
/// through `neighbour` or at `place`, and ends with `store`.
class Bricks {
 public:
  Bricks(BrickShape brick_shape, Triple out_extent, Halide::Expr out_items)
      : shape(std::move(brick_shape)), extent_(std::move(out_extent)), items_(std::move(out_items)) {
    const auto [first, item] = corner_of(brick);
    corner(brick) = Halide::Tuple(first.u, first.y, first.z, item);
  }

  BrickShape shape;
  Halide::Var lane{"lane"}, column{"column"}, row{"row"};
  Halide::Var worker_u{"worker_u"}, worker_y{"worker_y"}, worker_z{"worker_z"}, brick{"brick"};
  Halide::Func corner{"corner"};  ///< (u, y, z, item) of a brick's first output.

  Source source{};
  Triple staged_size{};
  /// (entry, brick): the source's row for each of `staged`, then its planes and columns; -1 for the fill.
  Halide::Func sources{"sources"};
  Halide::Func staged{"staged"};  ///< (u, y, z, brick)

  Halide::RDom cells{};  ///< (column, row, lane, and the rest of `here`), in the update of the output.
  Halide::Func output{"output"};

  [[nodiscard]] std::vector<Halide::Var> here() const {
    return {lane, column, row, worker_u, worker_y, worker_z, brick};
  }

  /// (u, y, z, item) of the output `here`. The last bricks reach beyond the output.
  [[nodiscard]] std::vector<Halide::Expr> place() const {
    const Halide::Tuple first = corner(brick);
    const Triple own = within();
    return {first[0] + own.u, first[1] + own.y, first[2] + own.z, first[3]};
  }

  /// The same, moved inside the output.
  [[nodiscard]] std::vector<Halide::Expr> nearest_place() const {
    const std::vector<Halide::Expr> at = place();
    return {clamp(Halide::likely(at[0]), 0, extent_.u - 1), clamp(at[1], 0, extent_.y - 1),
            clamp(at[2], 0, extent_.z - 1), unsafe_promise_clamped(at[3], 0, items_ - 1)};
  }

  /// Gives each brick a copy of what it reads, if windows reach so far past their first sample.
  void stage(const BorderedVolumes& volumes, const Triple& reach) {
    using Halide::Expr;
    const Halide::Var u("u"), y("y"), z("z"), entry("entry");
    const Triple size = shape.size();
    const auto [first, item] = corner_of(brick);
    const Triple start{first.u + volumes.start.u, first.y + volumes.start.y, first.z + volumes.start.z};
    source = volumes.source;
    staged_size = {size.u + reach.u, size.y + reach.y, size.z + reach.z};

    // The table leaves out the columns that it need not have, which follow the first `before`.
    const Expr before = clamp(-start.u, 0, staged_size.u);
    const Expr left_out =
        shape.lists_all_columns ? 0 : clamp(source.width - max(start.u, 0), 0, staged_size.u - before);
    const Expr planes_from = staged_size.y, columns_from = planes_from + staged_size.z;
    const auto by_axis = [&](const Triple& values) {
      return select(entry < planes_from, values.y, entry < columns_from, values.z, values.u);
    };
    const Expr first_column = start.u - columns_from + select(entry - columns_from < before, 0, left_out);
    const Expr index = entry + by_axis({first_column, start.y, start.z - planes_from});
    const Expr length = by_axis({source.width, source.height, volumes.depth});
    const Expr channels = by_axis({max(volumes.border.channels, 1), 1, 1});
    sources(entry, brick) =
        fold_if_outside(index, length, fold_sample(index, length, channels, volumes.border.code));

    // `likely` lets Halide give the columns inside the volume a loop of their own, with plain vector loads.
    const Expr inside = start.u + u >= 0 && start.u + u < source.width;
    const Expr beyond = volumes.start.u + counts().u * size.u + reach.u - source.width;
    const Expr most_outside = clamp(max(-volumes.start.u, 0) + max(beyond, 0), 1, staged_size.u);
    const Expr listed =
        shape.lists_all_columns ? u : clamp(select(u < before, u, u - left_out), 0, most_outside - 1);
    const Expr from_column = sources(columns_from + listed, brick), from_row = sources(y, brick),
               from_plane = sources(planes_from + z, brick);
    const auto safe = [](const Expr& at, const Expr& end) { return unsafe_promise_clamped(at, 0, end - 1); };
    const Expr sample = source.read(
        {safe(select(inside, Halide::likely(start.u + u), max(from_column, 0)), source.width),
         safe(max(from_row, 0), source.height), safe(max(from_plane, 0), volumes.depth), safe(item, items_)},
        volumes.convert);
    const Expr is_beside = select(inside, Halide::likely(Halide::cast<bool>(0)), from_column < 0);
    staged(u, y, z, brick) = select(is_beside || from_row < 0 || from_plane < 0, volumes.border.fill, sample);
  }

  /// The staged sample that lies so far into the window of the output `here`, or of that in another row.
  [[nodiscard]] Halide::Expr neighbour(const Triple& offset, const Halide::Expr& own_row = {}) const {
    const Triple own = within(own_row);
    return staged(unsafe_promise_clamped(own.u + offset.u, 0, staged_size.u - 1),
                  unsafe_promise_clamped(own.y + offset.y, 0, staged_size.y - 1),
                  unsafe_promise_clamped(own.z + offset.z, 0, staged_size.z - 1), brick);
  }

  /// Makes the output from `values`, which is defined on `here`.
  void store(const Halide::Func& values) {
    using Halide::Expr;
    const Triple count = counts();
    cells = Halide::RDom({{0, shape.columns},
                          {0, shape.rows},
                          {0, shape.lanes},
                          {0, shape.workers.u},
                          {0, shape.workers.y},
                          {0, shape.workers.z},
                          {0, count.u * count.y * count.z * items_}},
                         "cell");
    const std::vector<Expr> each{cells[2], cells[0], cells[1], cells[3], cells[4], cells[5], cells[6]};
    Halide::Func places("places");
    places(here()) = Halide::Tuple(place());
    const Halide::Tuple at = places(each);
    cells.where(at[1] < extent_.y && at[2] < extent_.z && at[0] - cells[2] < extent_.u);
    cells.where(Halide::likely(at[0] < extent_.u));
    output(Halide::Var("u"), Halide::Var("y"), Halide::Var("z"), Halide::Var("item")) =
        Halide::undef(values.type());
    output(unsafe_promise_clamped(at[0], 0, extent_.u - 1), unsafe_promise_clamped(at[1], 0, extent_.y - 1),
           unsafe_promise_clamped(at[2], 0, extent_.z - 1), unsafe_promise_clamped(at[3], 0, items_ - 1)) =
        values(each);
  }

 private:
  [[nodiscard]] Triple within(const Halide::Expr& own_row = {}) const {
    return {(worker_u * shape.columns + column) * shape.lanes + lane,
            worker_y * shape.rows + (own_row.defined() ? own_row : row), worker_z};
  }

  [[nodiscard]] Triple counts() const {
    const Triple size = shape.size();
    return {(extent_.u + size.u - 1) / size.u, (extent_.y + size.y - 1) / size.y,
            (extent_.z + size.z - 1) / size.z};
  }

  /// And the item. By Barrett's method, the host makes the divisions once for all bricks.
  [[nodiscard]] std::pair<Triple, Halide::Expr> corner_of(const Halide::Expr& index) const {
    Halide::Expr rest = Halide::cast<std::uint32_t>(index);
    const auto take_digit = [&](const Halide::Expr& count) {
      const Halide::Expr base = Halide::cast<std::uint32_t>(max(count, 1)), all = rest;
      const Halide::Expr low = mul_shift_right(all, Halide::Expr(UINT32_MAX) / base, 32);
      rest = low + Halide::cast<std::uint32_t>(all - low * base >= base);
      return Halide::cast<int>(all - rest * base);
    };
    const Triple size = shape.size(), count = counts();
    const Triple first{take_digit(count.u) * size.u, take_digit(count.y) * size.y,
                       take_digit(count.z) * size.z};
    return {first, Halide::cast<int>(rest)};
  }

  Triple extent_;
  Halide::Expr items_;
};

}  // namespace halokit::algorithms
