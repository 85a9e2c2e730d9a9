#pragma once

#include <Halide.h>

namespace halokit::algorithms {

struct HalveStages {
  Halide::Var c{"c"}, x{"x"}, u{"u"}, y{"y"}, item{"item"};
  Halide::RDom blocks{};
  Halide::Func line{"line"};      ///< Sums down the columns, with a pixel of zeros at each end.
  Halide::Func sums{"sums"};      ///< Across the line, at every column. Every other pixel is kept.
  Halide::Func row{"row"};        ///< Those, rounded. Its updates redo the edges.
  Halide::RDom edge_row{};        ///< The pixels of the first row and the last.
  Halide::Func output{"halved"};  ///< (c, x, y, item)
};

/// Linear shrinking of unsigned integers by exactly 2, whose weights are 1, 3, 3, 1 along each axis. The sums
/// are exact, and are rounded half to even.
///
/// The image is (u, y, item), and the output has `width` pixels and `height` rows, at least 2 each. A row of
/// the image has at least a `block` of samples.
inline HalveStages halve(const Halide::Func& image, int channels, const Halide::Expr& width,
                         const Halide::Expr& height, int block) {
  using Halide::cast;
  using Halide::Expr;
  HalveStages stages;
  const Halide::Var &c = stages.c, &x = stages.x, &u = stages.u, &y = stages.y, &item = stages.item;
  const Halide::Type type = image.type(), wide = type.widen();
  const Expr samples = 2 * channels * width;
  Halide::Func& line = stages.line;

  const Halide::RDom& r = stages.blocks = Halide::RDom(0, block, 0, (samples + block - 1) / block, "block");
  const Expr at = unsafe_promise_clamped(min(r.y * block, samples - block) + r.x, 0, samples - 1);
  const auto under = [&](int offset) {
    return cast(wide, image(at, clamp(2 * y + offset, 0, 2 * height - 1), item));
  };
  line(u, y, item) = Halide::undef(wide);
  line(at, y, item) =
      select(y > 0, under(-1), 0) + 3 * (under(0) + under(1)) + select(y < height - 1, under(2), 0);
  const Halide::RDom end(0, channels, 0, 2, "end");
  line(end.x + select(end.y == 0, -channels, samples), y, item) = cast(wide, 0);

  const auto across = [&](const Expr& place) {
    const auto column = [&](int offset) { return line(place + offset * channels, y, item); };
    return column(-1) + 3 * (column(0) + column(1)) + column(2);
  };
  stages.sums(u, y, item) = across(u);
  const Expr sum = stages.sums(2 * channels * x + c, y, item);
  stages.row(c, x, y, item) = cast(type, (sum + 31 + (sum >> 6 & 1)) >> 6);

  // A weight outside the image is dropped, which leaves 7 of 8.
  const Expr is_edge_row = y == 0 || y == height - 1;
  const auto rescale = [&](const Expr& pixel, int weight_across) {
    const Expr total = cast<double>(across(2 * channels * pixel + c));
    const Expr mean = strict_float(total / (select(is_edge_row, 7, 8) * weight_across));
    stages.row(c, pixel, y, item) = cast(type, cast<int>(round(mean)));
  };
  stages.edge_row = Halide::RDom(0, width, "edge_row");
  stages.edge_row.where(is_edge_row);
  rescale(stages.edge_row, 8);
  rescale(Halide::RDom(0, 2, "side") * (width - 1), 7);
  stages.output(c, x, y, item) = stages.row(c, x, y, item);
  return stages;
}

}  // namespace halokit::algorithms
