#include "ops/catalog.h"

#include "bindings.h"

namespace halokit::python {
namespace {

std::unique_ptr<NeighbourhoodOperation> with_options(const CatalogEntry& entry, const Request& request) {
  auto operation = entry.make();
  request.assign(operation->options());
  return operation;
}

void run_entry(const CatalogEntry& entry, const Request& request, const Operand& image, const Operand& out) {
  const auto operation = with_options(entry, request);
  static_cast<void>(
      request.image_axes(image, entry.fewest_axes, entry.most_axes));  // An entry may count on that.
  const Unlocked unlocked;
  operation->run(image.view(), out.view(), request.axes(), request.execution());
}

}  // namespace

void bind_catalog(nb::module_& module) {
  nb::class_<CatalogEntry>(module, "CatalogEntry")
      .def_ro("name", &CatalogEntry::name)
      .def_ro("summary", &CatalogEntry::summary)
      .def_ro("documentation", &CatalogEntry::documentation)
      .def_ro("python_example", &CatalogEntry::python_example)
      .def_ro("most_axes", &CatalogEntry::most_axes)
      .def_ro("guesses_channels", &CatalogEntry::guesses_channels)
      .def("options", [](const CatalogEntry& entry) { return describe_options(entry.make()->options()); })
      .def("halo",
           [](const CatalogEntry& entry, const Request& request) {
             const auto operation = with_options(entry, request);
             const auto axes = static_cast<int>(request.axes().along.size());
             std::vector<std::int64_t> halos(axes);
             for (int axis = 0; axis < axes; ++axis) halos[axis] = operation->halo(axis, axes);
             return halos;
           })
      .def("result_type",
           [](const CatalogEntry& entry, const Request& request, const Operand& image) {
             return name_of(with_options(entry, request)->result_type(image.view().dtype));
           })
      .def("run", run_entry);
  module.def("catalog", [] { return std::vector(catalog().begin(), catalog().end()); });
}

}  // namespace halokit::python
