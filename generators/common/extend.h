#pragma once

#include "generators/common/abi.h"
#include "generators/common/source.h"

namespace halokit::algorithms {

struct Border {
  Halide::Expr code;  ///< An `abi::BorderCode`.
  Halide::Expr fill;
  Halide::Expr channels;
};

/// An image continued over the whole plane.
struct Extension {
  Source source;
  Halide::Expr left;
  Halide::Expr top;
  Halide::Func folded_column{"folded_column"};  ///< The sample that stands at `u`, or -1 for the fill.
  Halide::Func folded_row{"folded_row"};        ///< Likewise for `y`.
  Halide::Func source_column{"source_column"};  ///< (a column that is safe to read, whether to fill instead)
  Halide::Func source_row{"source_row"};
  Halide::Func image{"extended"};
};

/// The index in [0, size) that the border puts at `index`, however far outside; -1 for the fill value.
inline Halide::Expr fold(const Halide::Expr& index, const Halide::Expr& size, const Halide::Expr& code) {
  using Halide::Expr;
  const Expr period =
      select(code == abi::border_reflect, 2 * size, code == abi::border_mirror, 2 * size - 2, size);
  const Expr phase = index % max(period, 1);
  const Expr way_back = period - phase - select(code == abi::border_reflect, 1, 0);
  return select(code == abi::border_constant, select(index >= 0 && index < size, index, -1),  //
                code == abi::border_nearest, clamp(index, 0, size - 1),                       //
                select(phase < size, phase, way_back));
}

/// The same for a sample of a flat row of `width` samples.
inline Halide::Expr fold_sample(const Halide::Expr& u, const Halide::Expr& width,
                                const Halide::Expr& channels, const Halide::Expr& code) {
  const Halide::Expr pixel = fold(u / channels, width / channels, code);
  return select(pixel < 0, -1, pixel * channels + u % channels);
}

/// `index` if it is in [0, size), and else `folded`. Unlike `select` it branches, which spares most indices a
/// division.
inline Halide::Expr fold_if_outside(const Halide::Expr& index, const Halide::Expr& size,
                                    const Halide::Expr& folded) {
  using Halide::Internal::Call;
  return Call::make(index.type(), Call::if_then_else, {index >= 0 && index < size, index, folded},
                    Call::PureIntrinsic);
}

/// image(u, y) is the source's sample at (u + left, y + top), as `type`.
inline Extension extend(const Source& source, const Border& border, const Halide::Expr& left,
                        const Halide::Expr& top, Halide::Type type) {
  using Halide::Expr;
  const Halide::Var u("u");
  const Halide::Var y("y");
  Extension extension{source, left, top};

  const Expr channels = max(border.channels, 1);
  extension.folded_column(u) =
      fold_if_outside(u + left, source.width, fold_sample(u + left, source.width, channels, border.code));
  extension.folded_row(y) =
      fold_if_outside(y + top, source.height, fold(y + top, source.height, border.code));

  // `likely` lets Halide give the columns inside the image a loop of their own, with plain vector loads.
  const Expr inside = u + left >= 0 && u + left < source.width;
  const Expr folded = extension.folded_column(u);
  extension.source_column(u) =
      Halide::Tuple(select(inside, Halide::likely(u + left), max(folded, 0)),
                    select(inside, Halide::likely(Halide::cast<bool>(0)), folded < 0));
  extension.source_row(y) = Halide::Tuple(max(extension.folded_row(y), 0), extension.folded_row(y) < 0);

  const Halide::Tuple column = extension.source_column(u);
  const Halide::Tuple row = extension.source_row(y);
  const Expr sample = source.read(unsafe_promise_clamped(column[0], 0, source.width - 1),
                                  unsafe_promise_clamped(row[0], 0, source.height - 1),
                                  [&](const Expr& value) { return Halide::cast(type, value); });
  extension.image(source.with_batch({u, y})) =
      select(row[1] || column[1], Halide::cast(type, border.fill), sample);
  return extension;
}

}  // namespace halokit::algorithms
