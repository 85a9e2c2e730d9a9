#include "bindings.h"
#include "ops/filter/folding.h"
#include "ops/volume/convolve.h"

namespace halokit::python {
namespace {

nb::tuple filtered_shape(const Request& request, const Operand& image, const Operand& kernel) {
  const Mode mode = request.options<ConvolveOptions>().mode;
  return image.python_shape(as_operation(request.operation(), [&] {
    return convolved_shape(image.view(), kernel.view().shape, request.axes(), mode);
  }));
}

void filter(const Request& request, const Operand& image, const Operand& kernel, const Operand& out,
            bool flip) {
  const auto options = request.options<ConvolveOptions>();
  const Unlocked unlocked;
  (flip ? nd::convolve : nd::correlate)(image.view(), kernel.view(), out.view(), request.axes(), options,
                                        request.execution());
}

nb::ndarray<nb::numpy, double> to_numpy_kernel(const std::optional<Array>& kernel, const std::string& name) {
  if (!kernel) fail("there is no kernel named '{}'; help(halokit.convolve) lists them", name);
  const auto* const taps = static_cast<const double*>(kernel->data());
  const Shape shape = kernel->shape();
  return to_numpy({taps, taps + shape.samples()}, {shape.rows, shape.columns});
}

}  // namespace

void bind_convolution(nb::module_& module) {
  module.def("convolve_shape", filtered_shape);
  module.def("convolve", filter);
  module.def("named_kernel",
             [](const std::string& name) { return to_numpy_kernel(named_kernel(name), name); });
  module.def("named_kernel_for", [](const Request& request, const Operand& image, const std::string& name) {
    const Shape shape = request.image_axes(image, 1).item_shape(image.view().shape);
    return to_numpy_kernel(named_kernel_for(name, shape, request.options<ConvolveOptions>()), name);
  });
}

}  // namespace halokit::python
