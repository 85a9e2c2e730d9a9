#include "core/dtypes.h"
#include "halokit/nd.h"
#include "ops/catalog.h"
#include "ops/filter/smoothing.h"

namespace halokit {
namespace {

class GaussianOperation final : public NeighbourhoodOperation {
  OptionList options() override {
    OptionList all = options_of(options_);
    all.insert(
        all.begin(),
        {"sigma", "The standard deviation in pixels: one, or one for each axis in their order", &sigma_});
    return all;
  }
  [[nodiscard]] std::int64_t halo(int axis, int axes) const override {
    return gaussian_radius(for_axis(sigma_, "sigma", axis, axes), options_.truncate);
  }
  [[nodiscard]] std::size_t values_for_axes() const override {
    return std::max(sigma_.size(), options_.order.size());
  }
  [[nodiscard]] DType result_type(DType input) const override { return sum_type(input); }
  [[nodiscard]] bool keeps_units() const override {
    return std::ranges::all_of(options_.order, std::logical_not());
  }
  void run(const nd::ConstView& images, const nd::View& out, const nd::Axes& axes,
           const Execution& execution) const override {
    nd::gaussian(images, sigma_, out, axes, options_, execution);
  }

  std::vector<double> sigma_;
  nd::GaussianOptions options_;
};

class BoxOperation final : public NeighbourhoodOperation {
  OptionList options() override {
    return {{"size", "The side of the box in pixels: one, or one for each axis", AxisSizes{&size_}},
            border_option(options_.border),
            fill_option(options_.fill),
            nan_option(options_.nan)};
  }
  [[nodiscard]] std::int64_t halo(int axis, int axes) const override {
    return for_axis(size_, "size", axis, axes) / 2;
  }
  [[nodiscard]] std::size_t values_for_axes() const override { return size_.size(); }
  [[nodiscard]] DType result_type(DType input) const override { return sum_type(input); }
  [[nodiscard]] bool keeps_units() const override { return true; }
  void run(const nd::ConstView& images, const nd::View& out, const nd::Axes& axes,
           const Execution& execution) const override {
    nd::box(images, size_, out, axes, options_, execution);
  }

  nd::Extents size_;
  nd::BoxOptions options_;
};

}  // namespace

CatalogEntry gaussian_entry() {
  return {
      .name = "gaussian",
      .summary = "Blur with a Gaussian, or take its derivatives",
      .documentation =
          "As scipy.ndimage.gaussian_filter, along one to three axes. A sigma of 0 leaves its axis alone.\n"
          "The result is float32, or float64 for float64, and has the error bound of convolve.\n"
          "From uint8 to uint8 it may be summed in fixed point, and is within one count of the exact value.",
      .make = make_operation<GaussianOperation>,
      .python_example =
          ">>> gaussian([[0.0, 0.0, 1.0, 0.0, 0.0]], 0.5).round(3)\n"
          "array([[0.   , 0.106, 0.787, 0.106, 0.   ]])",
      .command_example = "photo.png blurred.png --sigma 2",
      .fewest_axes = 1,
      .most_axes = 3,
      .keeps_alpha = true};
}

CatalogEntry box_entry() {
  return {
      .name = "box",
      .summary = "Take the mean of a box around each pixel",
      .documentation =
          "As scipy.ndimage.uniform_filter, along one to three axes. A large box costs no more than\n"
          "a middling one, and a NaN reaches only the boxes that hold it.\n"
          "The result is float32, or float64 for float64, and has the error bound of convolve.\n"
          "From uint8 to uint8 it may be summed in fixed point, and is within one count of the exact value.",
      .make = make_operation<BoxOperation>,
      .python_example = ">>> box([[0.0, 0.0, 4.0, 0.0, 0.0]], (1, 2))\narray([[0., 0., 2., 2., 0.]])",
      .command_example = "photo.png mean.png --size 15x5",
      .fewest_axes = 1,
      .most_axes = 3,
      .keeps_alpha = true};
}

}  // namespace halokit
