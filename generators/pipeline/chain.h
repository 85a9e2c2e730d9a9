#pragma once

#include <functional>
#include <optional>

#include "generators/common/extend.h"
#include "generators/pipeline/tuples.h"

namespace halokit::algorithms {

/// How an image is cut into tiles. A schedule decides this.
struct ChainTiling {
  Halide::Expr width;  ///< Of a tile, in samples.
  Halide::Expr height;
  int strip;  ///< The rows of the output that are computed together. It divides the height.
  /// If set, stages are held in runs. It gives the length of those, from the extents of a stage along its
  /// runs and across them.
  std::function<int(int along, int across)> run_length = {};
};

/// Stages that are computed a tile at a time. Each holds its values on the tile and a halo around it, with
/// their border where the halo leaves the image, so the next stage reads them without any test.
///
/// Values are Exprs of `here()`, whose x and y count from the corner of a tile. The definitions take any such
/// Func, as their `_` stands for the tile and the item.
class Chain {
 public:
  using Expr = Halide::Expr;
  using Func = Halide::Func;
  using Fold = std::function<Expr(Expr, Expr)>;

  struct Field {
    Expr value;
    std::optional<abi::BorderCode> border = {};  ///< Not `wrap`: see `periodic`.
    Expr fill = 0;
  };

  struct Stage {
    Func values{"values"};
    Func held{"held"};
    int halo_x;  ///< In samples.
    int halo_y;
    bool along_rows;
    Halide::RDom runs{};  ///< (sample, place across, run) of the first update, if the stage is held in runs.
    /// The updates that give it its border: beside the image, and above and below.
    std::optional<int> beside{}, above{};
  };

  /// The image's rows have `samples` samples, `spacing` of them for each pixel. In a `periodic` chain the
  /// inputs wrap, and so every field does by itself.
  Chain(Expr samples, Expr rows, ChainTiling tiles, int spacing = 1, bool periodic = false)
      : tiling(std::move(tiles)),
        width_(std::move(samples)),
        height_(std::move(rows)),
        spacing_(spacing),
        periodic_(periodic) {}

  [[nodiscard]] std::vector<Halide::Var> here() const { return {x, y, tile_x, tile_y, item}; }

  /// A channel of an array of (channel, x, y, item).
  [[nodiscard]] Expr read(const Func& image, int channel = 0) const {
    const auto place = [&](const Expr& index, const Expr& size) {
      if (!periodic_) return clamp(likely(index), 0, size - 1);
      const Expr wrapped = remainder(index, size);
      return unsafe_promise_clamped(
          in_runs() ? wrapped : select(index >= 0 && index < size, likely(index), wrapped), 0, size - 1);
    };
    return image(channel, place(left() + x, width_), place(top() + y, height_), item);
  }

  /// Adds a stage, and returns its fields. The halo is in pixels, and covers all that later stages reach, to
  /// either side. `along_rows` says that the values read more neighbours in x than in y.
  std::vector<Func> hold(const std::vector<Field>& fields, int halo_x, int halo_y, bool along_rows = false) {
    Stage stage{.halo_x = halo_x * spacing_, .halo_y = halo_y, .along_rows = along_rows};
    std::vector<Expr> values(fields.size());
    std::transform(fields.begin(), fields.end(), values.begin(),
                   [](const Field& field) { return field.value; });
    stage.values(here()) = Halide::Tuple(values);
    if (in_runs()) {
      hold_in_runs(stage);
    } else {
      stage.held(here()) = tuple_of(stage.values(here()));
    }
    if (std::any_of(fields.begin(), fields.end(), [](const Field& field) { return field.border; })) {
      if (halo_x > 0)
        stage.beside =
            add_border(stage.held, fields, 0, {left(), tiling.width, width_, stage.halo_x, spacing_});
      if (halo_y > 0)
        stage.above = add_border(stage.held, fields, 1, {top(), tiling.height, height_, halo_y, 1});
    }
    stages.push_back(stage);
    std::vector<Func> held(fields.size());
    for (std::size_t i = 0; i < held.size(); ++i) held[i](here()) = tuple_of(stage.held(here()))[i];
    return held;
  }

  /// Defines `output`, of (channel, x, y, item), from the channels of some images, which have equally many.
  void write(const std::vector<std::vector<Expr>>& images) {
    std::vector<Expr> samples, undefined;
    for (const std::vector<Expr>& image : images) {
      samples.insert(samples.end(), image.begin(), image.end());
      undefined.push_back(Halide::undef(image.front().type()));
    }
    last(here()) = Halide::Tuple(samples);

    channels = static_cast<int>(images.front().size());
    // Halide will not reorder these loops later.
    const Halide::Region loops{{0, channels},
                               {0, tiling.strip},
                               {0, tiling.width},
                               {0, tiling.height / tiling.strip},
                               {0, (width_ + tiling.width - 1) / tiling.width},
                               {0, (height_ + tiling.height - 1) / tiling.height}};
    Halide::RDom r(loops, "cell");
    cell = {r[0], r[2], r[1], r[3], r[4], r[5]};
    const Expr row = cell.strip * tiling.strip + cell.row;
    const Expr u = cell.tile_x * tiling.width + cell.column, v = cell.tile_y * tiling.height + row;
    r.where(likely(is_below(u, width_)));
    r.where(is_below(v, height_));

    const std::vector<Expr> all =
        tuple_of(last(cell.column, row, cell.tile_x, cell.tile_y, item)).as_vector();
    std::vector<Expr> written;
    for (auto first = all.begin(); first != all.end(); first += channels)
      written.push_back(channels == 1 ? *first : mux(cell.channel, std::vector(first, first + channels)));
    output(channel_, x, y, item) = Halide::Tuple(undefined);
    output(cell.channel, unsafe_promise_clamped(u, 0, width_ - 1), unsafe_promise_clamped(v, 0, height_ - 1),
           item) = Halide::Tuple(written);
  }

  /// Instead defines `output` as (0, tile in x, tile in y, item): some held values, each folded over a tile.
  void reduce(const std::vector<Expr>& values, const std::vector<Fold>& folds) {
    last(here()) = Halide::Tuple(values);
    const auto fold_along = [&](Func& result, const std::vector<Halide::Var>& at, const Expr& count,
                                const Expr& end, const auto& sample) {
      Halide::RDom r(1, count - 1);
      r.where(is_below(r, end));
      result(at) = sample(0);
      Halide::Tuple folded = tuple_of(result(at));
      for (std::size_t i = 0; i < folds.size(); ++i) folded[i] = folds[i](folded[i], sample(r)[i]);
      result(at) = folded;
    };
    fold_along(columns, {x, tile_x, tile_y, item}, tiling.height, height_ - top(),
               [&](const Expr& row) { return tuple_of(last(x, row, tile_x, tile_y, item)); });
    fold_along(total, {tile_x, tile_y, item}, tiling.width, width_ - left(),
               [&](const Expr& column) { return tuple_of(columns(column, tile_x, tile_y, item)); });
    output(channel_, tile_x, tile_y, item) = tuple_of(total(tile_x, tile_y, item));
  }

  // What a schedule works with.
  const Halide::Var x{"x"}, y{"y"}, tile_x{"tile_x"}, tile_y{"tile_y"}, item{"item"};
  const ChainTiling tiling;
  std::vector<Stage> stages;
  Func last{"last"};  ///< What is written or reduced.
  Func columns{"columns"}, total{"total"};
  Func output{"output"};
  int channels = 1;
  /// The loops that write the output.
  struct {
    Halide::RVar channel, column, row, strip, tile_x, tile_y;
  } cell;

 private:
  struct Axis {
    Expr origin, tile, size;
    int halo, spacing;
  };

  [[nodiscard]] bool in_runs() const { return tiling.run_length != nullptr; }
  [[nodiscard]] Expr left() const { return tile_x * tiling.width; }
  [[nodiscard]] Expr top() const { return tile_y * tiling.height; }

  /// `index` modulo `size` by Barrett's method, whose one division serves all indices. They lie in a tile's
  /// halo at the least.
  static Expr remainder(const Expr& index, const Expr& size) {
    constexpr int widest_halo = 1 << 12;
    const Expr modulus = Halide::cast<std::uint32_t>(size);
    const Expr lifted = Halide::cast<std::uint32_t>(index + (widest_halo / size + 1) * size);
    const Expr rest = lifted - mul_shift_right(lifted, Expr(UINT32_MAX) / modulus, 32) * modulus;
    return Halide::cast<int>(min(rest, rest - modulus));
  }

  /// Halide would take a signed test as a bound on the loops and on the tile. It leaves an unsigned one
  /// alone.
  static Expr is_below(const Expr& index, const Expr& end) {
    return Halide::cast<std::uint32_t>(index) < Halide::cast<std::uint32_t>(end);
  }

  /// The last run moves back to end with the stage, and leaves what it shares to the run before it.
  void hold_in_runs(Stage& stage) const {
    const auto extent = [](const Expr& tile, int halo) {
      return static_cast<int>(Halide::Internal::as_const_int(tile).value_or(0)) + 2 * halo;
    };
    int along = extent(tiling.height, stage.halo_y), across = extent(tiling.width, stage.halo_x);
    if (stage.along_rows) std::swap(along, across);
    const int length = tiling.run_length(along, across), last_run = (along - 1) / length;
    Halide::RDom& r = stage.runs = Halide::RDom(0, length, 0, across, 0, last_run + 1, "run");
    r.where(!is_below(r.x, (last_run + 1) * length - along) || is_below(r.z, last_run));
    const Expr sample = min(r.z * length, along - length) + r.x;
    const std::vector<Expr> place{(stage.along_rows ? sample : r.y) - stage.halo_x,
                                  (stage.along_rows ? r.y : sample) - stage.halo_y, tile_x, tile_y, item};
    std::vector<Expr> undefined;
    for (const Halide::Type& type : stage.values.types()) undefined.push_back(Halide::undef(type));
    stage.held(here()) = Halide::Tuple(undefined);
    stage.held(place) = tuple_of(stage.values(place));
  }

  /// Overwrites the places within a halo of the image. What a border puts there lies no farther inside than
  /// they lie outside, so the tile has it. Returns the index of the update.
  int add_border(Func& held, const std::vector<Field>& fields, int dimension, const Axis& axis) const {
    Halide::RDom r(0, 2 * axis.halo, "edge");
    const Expr outside = r - axis.halo + select(r < axis.halo, 0, axis.size);
    const Expr end = axis.tile + axis.halo;
    r.where(!is_below(axis.origin - axis.halo, max(axis.size - end - axis.halo + 1, 0)));
    r.where(is_below(outside - axis.origin + axis.halo, end + axis.halo));
    // A tile may start within the last pixel, and then lacks the sources of channels that it does not need.
    const auto at = [&](const Expr& index) {
      std::vector<Expr> place{x, y, tile_x, tile_y, item};
      place[dimension] = clamp(index - axis.origin, -axis.halo, end - 1);
      return place;
    };
    std::vector<Expr> values;
    for (const Field& field : fields) {
      const bool folds = field.border && field.border != abi::border_constant;
      const Expr source = folds ? fold_sample(outside, axis.size, axis.spacing, int{*field.border}) : outside;
      values.push_back(field.border && !folds ? Halide::cast(field.value.type(), field.fill)
                                              : tuple_of(held(at(source)))[values.size()]);
    }
    held(at(outside)) = Halide::Tuple(values);
    return held.num_update_definitions() - 1;
  }

  Expr width_, height_;
  int spacing_;
  bool periodic_;
  Halide::Var channel_{"channel"};
};

}  // namespace halokit::algorithms
