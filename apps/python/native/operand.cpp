#include "operand.h"

#include <algorithm>
#include <cstdlib>

#include "core/axes.h"
#include "core/dtypes.h"
#include "core/host_memory.h"
#include "core/names.h"
#include "core/views.h"
#include "cuda/gpu.h"

namespace halokit::python {
namespace {

nb::dlpack::dtype dlpack_type(DType dtype) {
  return visit_dtype(dtype, []<class Sample>(Sample) { return nb::dtype<Sample>(); });
}

constexpr auto complex_code = static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex);
constexpr std::array<std::string_view, 2> complex_names{"complex64", "complex128"};

/// Or that of a part.
DType sample_type(nb::dlpack::dtype given) {
  if (given.code == complex_code && given.bits >= 64)
    return given.bits == 64 ? DType::float32 : DType::float64;
  for (std::size_t index = 0; index < names_of<DType>.size(); ++index) {
    if (const auto dtype = static_cast<DType>(index); dlpack_type(dtype) == given) return dtype;
  }
  throw nb::type_error(fmt::format("its type is none of {}", fmt::join(names_of<DType>, ", ")).c_str());
}

nb::ndarray<nb::ro> import_array(nb::handle array, bool writable) {
  if (nb::ndarray<> output; writable) {
    if (!nb::try_cast(array, output, false)) throw nb::type_error("it is read-only");
    return nb::ndarray<nb::ro>(output);
  }
  nb::ndarray<nb::ro> input;
  if (!nb::try_cast(array, input, false)) throw nb::type_error("it cannot be passed through DLPack");
  return input;
}

Memory memory_of(int device_type) {
  switch (device_type) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value: return Memory::host;
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value: return Memory::cuda;
    default: throw nb::type_error("it is neither on the host nor on a CUDA GPU");
  }
}

}  // namespace

Operand::Operand(nb::handle array, bool writable)
    : array_(import_array(array, writable)), parts_(array_.dtype().code == complex_code ? 2 : 1) {
  const std::size_t rank = std::max<std::size_t>(array_.ndim(), 2), added = rank - array_.ndim();
  view_ = {const_cast<void*>(array_.data()), sample_type(array_.dtype()), nd::Extents(rank, 1),
           nd::Extents(rank), memory_of(array_.device_type())};
  std::copy_n(array_.shape_ptr(), array_.ndim(), &view_.shape[added]);
  const std::int64_t size = parts_ * size_of(view_.dtype);
  for (std::size_t axis = 0; axis < array_.ndim(); ++axis) {
    // CuPy divides a negative stride in bytes as if it were unsigned. Multiplying wraps it back.
    view_.strides[added + axis] =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(array_.stride(axis)) * size) / size * parts_;
  }
}

nd::View Operand::with_parts() const {
  nd::View all = view_;
  all.shape.push_back(parts_);
  all.strides.push_back(1);
  return all;
}

std::string_view Operand::type_name() const {
  return parts_ == 1 ? name_of(view_.dtype) : complex_names.at(view_.dtype == DType::float64 ? 1 : 0);
}

ConstView Operand::image() const {
  return ItemAxes{0, 1, view_.shape.size() > 2 ? std::optional(2) : std::nullopt}.item(view_);
}

nb::tuple Operand::python_shape(const nd::Extents& extents) const {
  const Py_ssize_t first = array_.ndim() == 1 && extents.front() == 1 ? 1 : 0;
  auto shape = nb::steal<nb::tuple>(PyTuple_New(std::ssize(extents) - first));
  if (!shape.is_valid()) throw nb::python_error();
  for (Py_ssize_t axis = first; axis < std::ssize(extents); ++axis)
    PyTuple_SetItem(shape.ptr(), axis - first, nb::int_(extents[axis]).release().ptr());
  return shape;
}

nb::ndarray<nb::array_api> Operand::allocate_beside(const std::vector<std::size_t>& shape,
                                                    std::string_view dtype) const {
  const bool is_complex = std::ranges::count(complex_names, dtype) > 0;
  const nb::dlpack::dtype type =
      is_complex ? nb::dlpack::dtype{complex_code,
                                     dtype == complex_names[0] ? std::uint8_t{64} : std::uint8_t{128}, 1}
                 : dlpack_type(value_named<DType>(dtype, "dtype"));
  std::int64_t samples = is_complex ? 2 : 1;
  for (const std::size_t extent : shape) samples = dense_bytes({samples, std::int64_t(extent)}, DType::uint8);
  const std::int64_t bytes = std::max<std::int64_t>(dense_bytes({1, samples}, sample_type(type)), 1);

  const bool on_gpu = view_.memory == Memory::cuda;
  using Owner = std::shared_ptr<void>;
  const Owner memory =
      on_gpu ? cuda::allocate(array_.size() == 0 ? cuda::default_gpu() : cuda::gpu_holding(view_.data), bytes)
             : Owner(allocate_host(bytes), std::free);
  if (!memory) throw std::bad_alloc();
  const nb::capsule owner(new Owner(memory), [](void* held) noexcept { delete static_cast<Owner*>(held); });
  return {memory.get(),
          shape.size(),
          shape.data(),
          owner,
          nullptr,
          type,
          on_gpu ? nb::device::cuda::value : nb::device::cpu::value,
          array_.device_id()};
}

}  // namespace halokit::python
