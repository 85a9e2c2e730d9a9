#include "core/axes.h"
#include "halokit/rank.h"
#include "ops/catalog.h"

namespace halokit {
namespace {

template <auto filter>
class RankOperation final : public NeighbourhoodOperation {
  OptionList options() override {
    OptionList all = options_of(options_);
    all.insert(all.begin(),
               {"size", "The side of the window in pixels: one, or one for each axis", &footprint_});
    return all;
  }
  [[nodiscard]] std::int64_t halo(int axis, int axes) const override {
    return for_axis(footprint_.size, "size", axis, axes) / 2;
  }
  [[nodiscard]] std::size_t values_for_axes() const override { return footprint_.size.size(); }
  [[nodiscard]] DType result_type(DType input) const override { return input; }
  [[nodiscard]] bool keeps_units() const override { return true; }
  void run(const nd::ConstView& images, const nd::View& out, const nd::Axes& axes,
           const Execution& execution) const override {
    filter(images, footprint_, out, axes, options_, execution);
  }

  nd::Footprint footprint_;
  nd::RankOptions options_;
};

CatalogEntry along_any_axes(CatalogEntry entry) {
  entry.fewest_axes = 1;
  entry.most_axes = 3;
  entry.keeps_alpha = true;
  return entry;
}

}  // namespace

CatalogEntry median_entry() {
  return along_any_axes(
      {.name = "median",
       .summary = "Take the median around each pixel",
       .documentation =
           "As scipy.ndimage.median_filter, along one to three axes, in a box or under a footprint of at\n"
           "most 65535 samples. The result is exact, and has the image's type. Of an even count it is the\n"
           "higher of the middle two. A window that holds a NaN gives NaN, unless nan is skip.",
       .make = make_operation<RankOperation<nd::median>>,
       .python_example = ">>> median([[1.0, 9.0, 2.0, 3.0]], (1, 3))\narray([[1., 2., 3., 3.]])",
       .command_example = "photo.png clean.png --size 3x3"});
}

CatalogEntry minimum_entry() {
  return along_any_axes(
      {.name = "minimum",
       .summary = "Take the lowest sample around each pixel",
       .documentation =
           "As scipy.ndimage.minimum_filter, along one to three axes, in a box or under a footprint. The\n"
           "cost of a box grows with the logarithm of its side. The result is exact, and has the image's\n"
           "type. A window that holds a NaN gives NaN, unless nan is skip.",
       .make = make_operation<RankOperation<nd::minimum>>,
       .python_example = ">>> minimum([[4.0, 1.0, 2.0, 3.0]], (1, 3))\narray([[1., 1., 1., 2.]])",
       .command_example = "photo.png background.png --size 51"});
}

CatalogEntry maximum_entry() {
  return along_any_axes(
      {.name = "maximum",
       .summary = "Take the highest sample around each pixel",
       .documentation = "As scipy.ndimage.maximum_filter. The rest is as for minimum.",
       .make = make_operation<RankOperation<nd::maximum>>,
       .python_example = ">>> maximum([[4.0, 1.0, 2.0, 3.0]], (1, 3))\narray([[4., 4., 3., 3.]])",
       .command_example = "photo.png dilated.png --size 15x5"});
}

}  // namespace halokit
