#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>

#include "bindings.h"
#include "ops/pipeline/program.h"

namespace halokit::python {
namespace {

/// An array, and whether its last axis holds channels.
using Image = std::pair<const Operand*, bool>;

template <class AnyView>
std::vector<AnyView> with_channels(const std::vector<Image>& images) {
  std::vector<AnyView> views;
  for (const auto& [operand, has_channels] : images) {
    AnyView& view = views.emplace_back(operand->view());
    if (has_channels) continue;
    view.shape.push_back(1);
    view.strides.push_back(1);
  }
  return views;
}

std::vector<double> run_pipeline(const Pipeline& pipeline, const Request& request,
                                 const std::vector<Image>& inputs, const std::vector<Image>& outputs,
                                 const Pipeline::Parameters& parameters) {
  const auto read = with_channels<nd::ConstView>(inputs);
  const auto written = with_channels<nd::View>(outputs);
  const Unlocked unlocked;
  return pipeline.run(read, written, parameters, request.execution());
}

}  // namespace

void bind_pipeline(nb::module_& module) {
  nb::class_<Pipeline>(module, "Pipeline")
      .def(nb::init<std::string>())
      .def("run", run_pipeline)
      .def("halo",
           [](const Pipeline& pipeline, const Pipeline::Parameters& parameters) {
             const Offset halo = pipeline.program().halo(parameters);
             return nb::make_tuple(halo.y, halo.x);
           })
      .def("borders", [](const Pipeline& pipeline) {
        std::vector<std::string_view> names;
        for (const pipelines::FilterStage& filter : pipeline.program().filters)
          names.push_back(name_of(filter.border));
        return names;
      });
  module.def("pipeline_compiler_problem", pipeline_compiler_problem, nb::call_guard<Unlocked>());
}

}  // namespace halokit::python
