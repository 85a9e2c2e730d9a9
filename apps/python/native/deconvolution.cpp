#include "bindings.h"

namespace halokit::python {
namespace {

void run_deconvolve(const Request& request, const Operand& image, const Operand& psf, const Operand* start,
                    const Operand& out, nb::handle progress) {
  const auto iterations = request.read<std::int64_t>("iterations", "an integer");
  auto options = request.options<nd::DeconvolveOptions>();
  options.start = request.paired(start, "start", image);
  if (!progress.is_none()) {
    options.progress = [progress](double share) {
      const nb::gil_scoped_acquire locked;
      progress(share);
    };
  }
  const Unlocked unlocked;
  nd::deconvolve(image.view(), psf.view(), out.view(), iterations, request.axes(), options,
                 request.execution());
}

}  // namespace

void bind_deconvolution(nb::module_& module) {
  module.def("deconvolve", run_deconvolve, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg().none());
}

}  // namespace halokit::python
