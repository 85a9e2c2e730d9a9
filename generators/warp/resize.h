#pragma once

#include "generators/common/source.h"
#include "generators/common/transposed_copy.h"
#include "generators/warp/warp.h"

/// out(x, y) = sum over (i, j) of weights_x(x, i) * weights_y(y, j) * image(first_x(x) + i, first_y(y) + j),
/// one axis after the other.
namespace halokit::algorithms {

/// The windows along one axis, for each sample of a row or for each row. All lie inside the image.
struct ResizedAxis {
  Halide::Func first;    ///< (output)
  Halide::Func weights;  ///< (tap, output)
  Halide::Expr taps;
  Halide::Expr outputs;
  /// The taps of an output are from `least` to `most` past floor(output * scale), which tells what a tile
  /// reads.
  Halide::Expr scale, least, most;

  /// The index of a tap. Its bounds let a `patch` that starts at the lower one lie within `inputs`.
  [[nodiscard]] Halide::Expr index(const Halide::Expr& offset, const Halide::Expr& output, int patch = 0,
                                   const Halide::Expr& inputs = {}) const {
    const Halide::Expr near = Halide::cast<int>(Halide::cast<double>(output) * scale);
    return unsafe_promise_clamped(first(output) + offset,
                                  patch > 0 ? clamp(near + least, 0, inputs - patch) : near + least,
                                  patch > 0 ? min(near + most, inputs - 1) : near + most);
  }
};

struct ResizeStages {
  Halide::Var u{"u"}, y{"y"}, item{"item"};
  Halide::Func loaded{"loaded"};  ///< The source as floats.
  TransposedCopy by_columns{}, by_rows{};
  Halide::Func across{"across"};
  Halide::Func down{"down"};
  Halide::Func output{"resized"};
};

/// As `sample_of_blend`, on a GPU. Its conversion to an unsigned integer stops at 0 by itself.
inline Halide::Expr sample_in_thread(Halide::Type type, const Halide::Expr& sum) {
  using Halide::Internal::Call;
  if (!type.is_uint()) return sample_of_blend(type, sum, true);
  return saturating_cast(type, Call::make(Halide::UInt(32), "__nv_float2uint_rn", {sum}, Call::PureExtern));
}

/// Without `across`, rows stay as they are. With `lanes` over 1, the sums along rows have so many rows in a
/// vector, where they need no gathers for any scale and any number of channels. They come first unless
/// `down_first`. With a `patch` they come last, and a tile reads so many samples of a row, all inside it.
/// Otherwise each output sums its whole window.
inline ResizeStages resize(const Source& source, const Halide::Expr& channels, const ResizedAxis* across,
                           const ResizedAxis& down, Halide::Type type, int lanes, bool down_first,
                           int patch) {
  using Halide::Expr;
  ResizeStages stages;
  const Halide::Var &u = stages.u, &y = stages.y, &item = stages.item;
  const Halide::Type real = blend_type(type);
  // Whole vectors reach past the image. `likely` gives those inside a loop of their own.
  const auto inside = [&](const Expr& place, const Expr& extent) {
    return patch > 0 ? unsafe_promise_clamped(place, 0, extent - 1) : clamp(place, 0, extent - 1);
  };
  stages.loaded(u, y, item) = source.read(inside(Halide::likely(u), source.width), inside(y, source.height),
                                          [&](const Expr& value) { return Halide::cast(real, value); });

  const auto sum_across = [&](const Halide::Func& samples) {
    const Halide::RDom tap(0, across->taps, "tap_x");
    const Expr column = inside(u, across->outputs);
    const Expr index = across->index(tap * channels, column, patch, source.width);
    stages.across(u, y, item) = Halide::cast(real, 0);
    stages.across(u, y, item) += across->weights(tap, column) * samples(index, y, item);
    return stages.across;
  };
  const auto sum_down = [&](const Halide::Func& samples) {
    const Halide::RDom tap(0, down.taps, "tap_y");
    const Expr row = down_first ? inside(y, down.outputs) : y;
    stages.down(u, y, item) = Halide::cast(real, 0);
    stages.down(u, y, item) += down.weights(tap, row) * samples(u, down.index(tap, row), item);
    return stages.down;
  };

  Halide::Func sums;
  if (across == nullptr) {
    sums = sum_down(stages.loaded);
  } else if (patch > 0) {
    sums = sum_across(sum_down(stages.loaded));
  } else if (lanes == 1) {
    const Halide::RDom tap(0, across->taps, 0, down.taps, "tap");
    sums = stages.down;
    sums(u, y, item) = Halide::cast(real, 0);
    sums(u, y, item) += down.weights(tap.y, y) * across->weights(tap.x, u) *
                        stages.loaded(across->index(tap.x * channels, u), down.index(tap.y, y), item);
  } else {
    stages.by_columns =
        transposed_copy(down_first ? sum_down(stages.loaded) : stages.loaded, 0, lanes, "by_columns");
    stages.by_rows = transposed_copy(sum_across(stages.by_columns.copy), 1, lanes, "by_rows");
    sums = down_first ? stages.by_rows.copy : sum_down(stages.by_rows.copy);
  }
  stages.output(u, y, item) =
      lanes > 1 ? sample_in_lanes(type, sums(u, y, item), true) : sample_in_thread(type, sums(u, y, item));
  return stages;
}

}  // namespace halokit::algorithms
