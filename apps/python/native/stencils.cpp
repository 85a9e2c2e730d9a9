#include "bindings.h"

namespace halokit::python {
namespace {

/// The residual of a run that did not reach its tolerance.
std::optional<double> shortfall_of(const Convergence& outcome) {
  return outcome.converged ? std::nullopt : std::optional(outcome.residual);
}

std::optional<double> run_stencil(const Request& request, const Operand& image, const Operand& weights,
                                  const Operand* source, const Operand* fixed, const Operand& out) {
  const auto iterations = request.read<std::int64_t>("iterations", "an integer");
  const auto options = request.options<StencilOptions>();
  const auto sources = request.paired(source, "source", image),
             held = request.paired(fixed, "mask of fixed cells", image);
  const Unlocked unlocked;
  return shortfall_of(nd::stencil(image.view(), weights.view(), out.view(), iterations, request.axes(),
                                  options, request.execution(), sources, held));
}

std::optional<double> run_reconstruct(const Request& request, const Operand& edges, const Operand* start,
                                      const Operand& out) {
  const auto options = request.options<ReconstructOptions>();
  const auto starts = request.paired(start, "start", edges);
  const Unlocked unlocked;
  return shortfall_of(
      nd::reconstruct(edges.view(), out.view(), request.axes(), options, request.execution(), starts));
}

}  // namespace

void bind_stencils(nb::module_& module) {
  module.def("stencil", run_stencil, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg());
  module.def("reconstruct", run_reconstruct, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace halokit::python
