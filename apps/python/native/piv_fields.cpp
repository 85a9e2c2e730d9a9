#include <nanobind/stl/filesystem.h>

#include <sstream>

#include "bindings.h"
#include "halokit/io.h"
#include "io/field_writers.h"

namespace halokit::python {
namespace {

/// Of (columns of a table, fields, rows, columns), where the first four are x, y, u and v.
using FieldPlanes = nb::ndarray<const double, nb::ndim<4>, nb::c_contig, nb::device::cpu>;

PivField field_in(const FieldPlanes& planes, std::size_t index) {
  PivField field{static_cast<std::int64_t>(planes.shape(2)), static_cast<std::int64_t>(planes.shape(3)), {}};
  field.vectors.reserve(planes.shape(2) * planes.shape(3));
  for (std::int64_t row = 0; row < field.rows; ++row) {
    for (std::int64_t column = 0; column < field.columns; ++column) {
      const auto at = [&](int plane) { return planes(plane, index, row, column); };
      field.vectors.push_back({at(0), at(1), at(2), at(3)});
    }
  }
  return field;
}

/// Gives (vectors, 4): du/dx, du/dy, dv/dx and dv/dy.
nb::ndarray<nb::numpy, double> gradients_of(const FieldPlanes& planes) {
  std::vector<double> values;
  values.reserve(planes.size());
  for (std::size_t index = 0; index < planes.shape(1); ++index) {
    for (const PivGradient& gradient : piv_gradients(field_in(planes, index)))
      values.insert(values.end(), {gradient.du_dx, gradient.du_dy, gradient.dv_dx, gradient.dv_dy});
  }
  const std::int64_t vectors = std::ssize(values) / 4;
  return to_numpy(std::move(values), {vectors, 4});
}

/// `planes` has one field: the six of the tuple, with statuses as numbers, and then those of `further`.
template <auto write>
nb::bytes encode_field(const FieldPlanes& planes, const std::vector<std::string>& further) {
  const std::size_t count = planes.size() / planes.shape(0);
  const double* next = planes.data() + 4 * count;
  PivField field = field_in(planes, 0);
  for (PivVector& vector : field.vectors) vector.quality = *next++;
  for (PivVector& vector : field.vectors) vector.status = static_cast<PivStatus>(static_cast<int>(*next++));
  io::FieldTable table(field);
  for (const std::string& name : further) {
    table.columns.push_back({name, {next, next + count}});
    next += count;
  }
  std::ostringstream out;
  write(out, table);
  return nb::bytes(out.view().data(), out.view().size());
}

void write_bytes(const std::filesystem::path& path, const nb::bytes& bytes) {
  try {
    io::write_atomically(path,
                         [&](std::ostream& out) { out << std::string_view(bytes.c_str(), bytes.size()); });
  } catch (const Error& error) {
    PyErr_SetString(PyExc_OSError, error.what());
    throw nb::python_error();
  }
}

}  // namespace

void bind_piv_fields(nb::module_& module) {
  module.def("piv_gradients", gradients_of);
  module.def("piv_csv", encode_field<io::write_csv>);
  module.def("piv_openpiv", encode_field<io::write_openpiv>);
  module.def("piv_vtk", encode_field<io::write_vtk>);
  module.def("write_atomically", write_bytes);
}

}  // namespace halokit::python
