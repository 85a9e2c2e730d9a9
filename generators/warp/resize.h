#pragma once

#include "generators/common/source.h"
#include "generators/common/transposed_copy.h"
#include "generators/warp/warp.h"

/// out(x, y) = sum over (i, j) of weights_x(x, i) * weights_y(y, j) * image(first_x(x) + i, first_y(y) + j),
/// along the rows and then down the columns.
namespace halokit::algorithms {

/// The windows along one axis. All lie inside the image.
struct ResizedAxis {
  Halide::Func first;    ///< (output)
  Halide::Func weights;  ///< (tap, output)
  Halide::Expr taps;
  Halide::Expr outputs;
  /// first(output) - floor(output * scale) is from `least` to `most`, which tells what a tile reads.
  Halide::Expr scale, least, most;

  /// The index of a sample in the window of that output, where a pixel has so many.
  [[nodiscard]] Halide::Expr within_window(const Halide::Expr& index, const Halide::Expr& output,
                                           const Halide::Expr& channels) const {
    const Halide::Expr near = Halide::cast<int>(Halide::cast<double>(output) * scale);
    return unsafe_promise_clamped(index, (near + least) * channels, (near + most + taps) * channels - 1);
  }
};

struct ResizeStages {
  Halide::Var u{"u"}, y{"y"}, item{"item"};
  Halide::Func loaded{"loaded"};  ///< The source as floats.
  Halide::Func column{"column"};  ///< (u): its pixel, and the sample of its first tap.
  TransposedCopy by_columns{}, by_rows{};
  Halide::Func across{"across"};
  Halide::Func down{"down"};
  Halide::Func output{"resized"};
};

/// Without `across`, rows stay as they are. With `lanes` over 1, the sums along rows have so many rows in a
/// vector, where they need no gathers for any scale and any number of channels. Otherwise each output sums
/// its whole window.
inline ResizeStages resize(const Source& source, const Halide::Expr& channels, const ResizedAxis* across,
                           const ResizedAxis& down, Halide::Type type, int lanes) {
  using Halide::Expr;
  ResizeStages stages;
  const Halide::Var &u = stages.u, &y = stages.y, &item = stages.item;
  const Halide::Type real = blend_type(type);
  // Whole vectors reach past the image. `likely` gives those inside a loop of their own.
  stages.loaded(u, y, item) =
      source.read(clamp(Halide::likely(u), 0, source.width - 1), clamp(y, 0, source.height - 1),
                  [&](const Expr& value) { return Halide::cast(real, value); });

  const auto along_row = [&](const Halide::Func& samples, const Expr& tap, const Expr& row) {
    const Expr pixel = clamp(u / channels, 0, across->outputs - 1);
    stages.column(u) = Halide::Tuple(pixel, across->first(pixel) * channels + u % channels);
    const Halide::Tuple column = stages.column(u);
    return across->weights(tap, unsafe_promise_clamped(column[0], 0, across->outputs - 1)) *
           samples(across->within_window(column[1] + tap * channels, pixel, channels), row, item);
  };
  const bool in_one_sum = across != nullptr && lanes == 1;
  Halide::Func rows = stages.loaded;
  if (across != nullptr && !in_one_sum) {
    stages.by_columns = transposed_copy(stages.loaded, 0, lanes, "by_columns");
    stages.across(u, y, item) = Halide::cast(real, 0);
    stages.across(u, y, item) += along_row(stages.by_columns.copy, Halide::RDom(0, across->taps, "tap_x"), y);
    stages.by_rows = transposed_copy(stages.across, 1, lanes, "by_rows");
    rows = stages.by_rows.copy;
  }

  const Halide::RDom tap(0, in_one_sum ? across->taps : 1, 0, down.taps, "tap");
  const Expr row = down.within_window(down.first(y) + tap.y, y, 1);
  stages.down(u, y, item) = Halide::cast(real, 0);
  stages.down(u, y, item) +=
      down.weights(tap.y, y) * (in_one_sum ? along_row(rows, tap.x, row) : rows(u, row, item));
  stages.output(u, y, item) = sample_of_blend(type, stages.down(u, y, item), true);
  return stages;
}

}  // namespace halokit::algorithms
