#pragma once

#include <Halide.h>

namespace halokit::algorithms {

struct Corr2Stages {
  Halide::RDom taps;
  Halide::Func products{"products"};
  Halide::Func output{"numerators"};
};

/// The numerator of Pearson's correlation, for an image and templates (i, j, t) that are both centred:
/// output(x, y, t, slab) = the sum of templates(i, j, t) * image(x + i, y + j) over the `slab_rows` rows of
/// one slab of the template. Whoever adds up the slabs can do so in a wider type.
inline Corr2Stages sum_products(const Halide::Func& image, const Halide::Func& templates,
                                const Halide::Expr& columns, const Halide::Expr& slab_rows) {
  const Halide::Var x("x"), y("y"), t("t"), slab("slab");
  Corr2Stages stages{Halide::RDom(0, columns, 0, slab_rows, "taps")};
  const Halide::Expr i = stages.taps.x;
  const Halide::Expr j = slab * slab_rows + stages.taps.y;
  stages.products(x, y, t, slab) = Halide::cast(image.type(), 0);
  stages.products(x, y, t, slab) += templates(i, j, t) * image(x + i, y + j);
  stages.output(x, y, t, slab) = stages.products(x, y, t, slab);
  return stages;
}

}  // namespace halokit::algorithms
