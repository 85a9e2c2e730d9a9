#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string_view>
#include <vector>

#include "halokit/nd_view.h"

namespace halokit::python {

namespace nb = nanobind;

/// Someone else's array as a view, without a copy. It keeps the array alive.
class Operand {
 public:
  /// `array` is a DLPack capsule or has `__dlpack__`.
  Operand(nb::handle array, bool writable);

  /// It has at least two axes: an array of one is a row. Of complex numbers, it has the real parts.
  [[nodiscard]] const nd::View& view() const { return view_; }
  /// With one more axis, for the one or two parts of each number.
  [[nodiscard]] nd::View with_parts() const;
  /// NumPy's.
  [[nodiscard]] std::string_view type_name() const;
  /// An array of at most three axes as (rows, columns, channels).
  [[nodiscard]] ConstView image() const;

  /// The extents of a result for Python. A row that was given with one axis gets one axis back.
  [[nodiscard]] nb::tuple python_shape(const nd::Extents& extents) const;

  /// An uninitialised array in the same memory, for a library whose own arrays must not be written to.
  [[nodiscard]] nb::ndarray<nb::array_api> allocate_beside(const std::vector<std::size_t>& shape,
                                                           std::string_view dtype) const;

 private:
  nb::ndarray<nb::ro> array_;
  std::int64_t parts_;
  nd::View view_;
};

}  // namespace halokit::python
