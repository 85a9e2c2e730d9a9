#pragma once

#include "request.h"

/// The functions behind the Python package's, which allocates every output and documents every option.
namespace halokit::python {

void bind_convolution(nb::module_& module);
void bind_warps(nb::module_& module);
void bind_stencils(nb::module_& module);
void bind_deconvolution(nb::module_& module);
void bind_peaks(nb::module_& module);
void bind_signals(nb::module_& module);
void bind_matching(nb::module_& module);
void bind_piv(nb::module_& module);
void bind_piv_fields(nb::module_& module);
void bind_pipeline(nb::module_& module);
void bind_catalog(nb::module_& module);

/// The shape of the result for `input`, given the rule that makes that of one item from the input's.
template <class Rule>
nb::tuple result_shape(const Operand& input, const ItemAxes& item, Rule&& rule) {
  const nd::Extents& shape = input.view().shape;
  return input.python_shape(item.with_item_shape(shape, rule(item.item_shape(shape))));
}

/// Moves `values` into a NumPy array.
inline nb::ndarray<nb::numpy, double> to_numpy(std::vector<double> values,
                                               std::initializer_list<std::int64_t> shape) {
  using Values = std::vector<double>;
  auto* const held = new Values(std::move(values));
  const nb::capsule owner(held, [](void* vector) noexcept { delete static_cast<Values*>(vector); });
  const std::vector<std::size_t> extents(shape.begin(), shape.end());
  return {held->data(), extents.size(), extents.data(), owner};
}

}  // namespace halokit::python
